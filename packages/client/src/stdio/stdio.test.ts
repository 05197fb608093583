import { pathToFileURL } from "node:url";
import { explainError } from "@mcpyard/core";
import { createSandbox, isRunning, sandbox } from "@mcpyard/testing";
import { pidsIn, sdkServer, stub, textOf } from "@mcpyard/testing/upstreams";
import { yardOf } from "@mcpyard/testing/yards";
import { describe, expect, test } from "vitest";
import { openYard } from "../index.js";

async function connectionTo(entry, options?, box = sandbox()) {
  return (await yardOf(box, { s: entry }, options)).connection("s");
}

const seenBy = async (connection) => JSON.parse(textOf(await connection.callTool("seen")));

describe.concurrent("slow openings", () => {
  // Concurrent, because each waits out the probe. `sandbox()` needs a test of its own to end with.
  async function using(entry, work) {
    const box = createSandbox();
    const open = () => openYard({ ...box.host, sources: [{ name: "test", mcpServers: { s: entry } }] });
    await work(open).finally(() => box.dispose());
  }

  test("a server that ignores the probe is found out by a ping, and not probed again", () =>
    using(stub({ onUnknown: "ignore" }), async (open) => {
      for (const first of [["server/discover", "ping", "initialize"], ["initialize"]]) {
        const yard = await open();
        await yard.connection("s").connect();
        expect((await seenBy(yard.connection("s"))).methods.slice(0, first.length)).toEqual(first);
        await yard.close();
      }
    }));

  test("a slow server that speaks both is reached in the newest revision, despite the ping", () =>
    using(sdkServer(2, "serve", "300"), async (open) => {
      const yard = await open();
      expect(textOf(await yard.callTool("mcp__s__double", { n: 4 }))).toBe("8");
      const { protocolVersion, startMs } = yard.connection("s").details;
      // On a loaded machine the probe itself may run out.
      if (startMs < 3_000) expect(protocolVersion).toBe("2026-07-28");
      await yard.close();
    }));

  test("a slow server that speaks only the newest revision is reached", () =>
    using(sdkServer(2, "reject", "3100"), async (open) => {
      const yard = await open();
      expect(textOf(await yard.callTool("mcp__s__double", { n: 4 }))).toBe("8");
      expect(yard.connection("s").details.protocolVersion).toBe("2026-07-28");
      await yard.close();
    }));
});

describe("starting", () => {
  test.each(["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"])(
    "revision %s, in one process",
    async (revision) => {
      const box = sandbox();
      const connection = await connectionTo(stub({ revision, pids: box.path("pids") }), {}, box);
      const results = await Promise.all(["a", "b"].map((text) => connection.callTool("echo", { text })));
      expect(results.map(textOf)).toEqual(["a", "b"]);
      expect(connection.details).toMatchObject({
        protocolVersion: revision,
        transport: "stdio",
        serverInfo: { name: "stub" },
      });
      expect(pidsIn(box.path("pids"))).toEqual([connection.details.pid]);
    },
  );

  test.each(["", "Error: expect initialized request"])(
    "a server that exits at the probe, saying %j, is started again without it, and from then on once",
    async (lastWords) => {
      const box = sandbox();
      for (const starts of [2, 3]) {
        const connection = await connectionTo(
          stub({ onUnknown: "exit", lastWords, pids: box.path("pids") }),
          {},
          box,
        );
        await connection.connect();
        await connection.close();
        expect(pidsIn(box.path("pids"))).toHaveLength(starts);
      }
    },
  );

  test.each([
    ["API_KEY is not set", [1, 2]],
    ["Cannot initialize the database", [2, 3]],
  ])("a server that crashes with %j has been started %j times after two tries", async (crashes, counts) => {
    const box = sandbox();
    for (const starts of counts) {
      const connection = await connectionTo(stub({ crashes, pids: box.path("pids") }), {}, box);
      expect(await connection.connect().catch(explainError)).toContain(crashes);
      await connection.close();
      expect(pidsIn(box.path("pids"))).toHaveLength(starts);
    }
  });

  test("a long stack trace does not hide the cause of a crash", async () => {
    const connection = await connectionTo({
      command: process.execPath,
      args: ["-e", 'require("./gone" + 1)'],
    });
    expect(await connection.connect().catch(explainError)).toContain("Cannot find module './gone1'");
  });

  test("a server on the newest revision announces its changes", async () => {
    const connection = await connectionTo(sdkServer(2));
    await connection.connect();
    await connection.callTool("grow");
    await expect.poll(() => connection.catalogue.tools.map(({ name }) => name)).toContain("grown");
  });

  test("a banner is set aside", async () => {
    const connection = await connectionTo(stub({ banner: '[dotenv] loaded\r\n\n{"level":30}\n\ufeff' }));
    expect(textOf(await connection.callTool("echo", { text: "hi" }))).toBe("hi");
    expect(connection.strayLines()).toEqual(["[dotenv] loaded", '{"level":30}']);
  });

  test("a slow start holds up no other server, and its error names the setting", async () => {
    const box = sandbox();
    const slow = stub({ neverStarts: true, pids: box.path("pids") });
    const yard = await yardOf(box, { slow, fast: stub() });
    const listing = yard.listTools();
    expect(textOf(await yard.callTool("mcp__fast__echo", { text: "hi" }))).toBe("hi");
    expect(await yard.listTools({ waitMs: 1 })).not.toEqual([]);
    expect(yard.connection("slow").state).toBe("connecting");
    await yard.close();
    await listing;

    const connection = await connectionTo(slow, { env: { MCPYARD_START_TIMEOUT_MS: "200" } }, box);
    const failure = { code: "START_TIMEOUT", remedy: { action: "set", option: "startTimeoutMs" } };
    await expect(connection.connect()).rejects.toMatchObject(failure);
    expect([connection.state, pidsIn(box.path("pids")).some(isRunning)]).toEqual(["failed", false]);
  });

  test.each([
    [{ command: "uvx-none" }, "is not on PATH"],
    [{ command: "no-such-runner -y server" }, "with its arguments in one string"],
    [{ command: `${process.execPath} server.js` }, "with its arguments in one string"],
    [{ command: "cmd", args: ["/c", "npx", "-y", "server"] }, 'only on Windows\nMake "npx" the "command"'],
    [{ command: "node", cwd: "gone" }, "gone does not exist"],
    [{ command: "./my folder/server" }, "does not exist"],
    [{ command: "/no/such/server" }, "does not exist\nInstall it"],
    [{ command: "./plain" }, "is not executable"],
    [{ command: "./orphan" }, "names an interpreter that does not exist"],
  ])("%j says why it cannot start", async (entry, reason) => {
    const box = sandbox();
    box.write("~/plain", "");
    box.write("~/orphan", "#!/no/such/interpreter\n", { mode: 0o755 });
    const connection = await connectionTo(entry, {}, box);
    expect(await connection.connect().catch(explainError)).toContain(reason);
  });

  test("its root is the project, or the folders that its command line ends in", async () => {
    const box = sandbox();
    const entry = stub();
    const yard = await yardOf(box, { plain: entry, scoped: { ...entry, args: [...entry.args, "~"] } });
    const rootsOf = async (name) => JSON.parse(textOf(await yard.callTool(`mcp__${name}__roots`))).roots;
    expect(await rootsOf("plain")).toMatchObject([{ uri: pathToFileURL(box.cwd).href }]);
    expect(await rootsOf("scoped")).toMatchObject([{ uri: pathToFileURL(box.home).href }]);
  });
});

describe("a server that misbehaves", () => {
  test("11 MiB of result and 256 KiB of stderr both pass", async () => {
    const connection = await connectionTo(stub());
    expect(textOf(await connection.callTool("big", { bytes: 11 << 20 })).length).toBe(11 << 20);
    await connection.callTool("write", { stream: "stderr", line: "noise\n", times: 44_000 });
    await connection.callTool("write", { stream: "stderr", line: "the end\n" });
    await expect.poll(() => connection.stderr()).toMatch(/noise\nthe end$/);
    expect(connection.stderr().length).toBeLessThanOrEqual(8192);
  });

  test("a message over the limit fails only its own call, wherever its id stands", async () => {
    const connection = await connectionTo(stub(), { maxMessageBytes: 1 << 20 });
    for (const idLast of [false, true]) {
      const [big, small] = [
        connection.callTool("big", { bytes: 3 << 20, idLast }),
        connection.callTool("echo", { text: "ok" }),
      ];
      await expect(big).rejects.toMatchObject({
        code: "LIMIT_EXCEEDED",
        message: expect.stringContaining("1 MiB"),
      });
      expect(textOf(await small)).toBe("ok");
    }
    expect(textOf(await connection.callTool("big", { bytes: (1 << 20) - 100 })).length).toBe((1 << 20) - 100);
  });

  test("garbage fails at most the call that it answers", async () => {
    const connection = await connectionTo(stub());
    const write = (line, times?) => connection.callTool("write", { stream: "stdout", line, times });
    const ignored = [
      "\0\xff\x1b[2J\n",
      "[]\n",
      "null\n",
      '{"jsonrpc":"2.0"\n',
      '{"jsonrpc":"2.0","id":999,"result":{}}\n',
      '{"jsonrpc":"2.0","method":7}\n',
    ];
    ignored.push(`{"jsonrpc":"2.0","deep":${"[".repeat(50_000)}${"]".repeat(50_000)}}\n`);
    for (const line of ignored) expect(textOf(await write(line))).toBe("written");
    expect(textOf(await write("flood\n", 50_000))).toBe("written");
    expect(connection.strayLines()).toHaveLength(20);
    for (const answer of ['"result":7', '"result":{"content":"text"}'])
      await expect(write(`{"jsonrpc":"2.0","id":ID,${answer}}\n`)).rejects.toMatchObject({
        code: "INVALID_ANSWER",
      });
    expect(connection.state).toBe("connected");
  });

  test("a call that hangs is cancelled on the server, by its time limit or by its signal", async () => {
    const connection = await connectionTo(stub());
    await connection.connect();
    const timedOut = { code: "TIMEOUT", hint: expect.stringContaining('"timeout"') };
    await expect(connection.callTool("hang", {}, { timeoutMs: 20 })).rejects.toMatchObject(timedOut);
    await expect(connection.callTool("hang", {}, { signal: AbortSignal.timeout(20) })).rejects.toMatchObject({
      code: "CANCELLED",
    });
    expect(await seenBy(connection)).toMatchObject({ hanging: 2, cancelled: 2 });
  });

  test("a crash fails its calls with the masked end of stderr, and the next call starts it again", async () => {
    const box = sandbox();
    const connection = await connectionTo(
      { ...stub({ pids: box.path("pids") }), env: { API_KEY: "canary-key" } },
      {},
      box,
    );
    const states = [];
    connection.on("state", () => states.push(connection.state));
    const errors = await Promise.all(
      ["hang", "crash"].map((tool) => connection.callTool(tool).catch(explainError)),
    );
    const told = /^"s" exited with code 3\nIts stderr ended with:\n {2}fatal: \*\*\*\n.*is lost/;
    expect(errors).toEqual(Array(2).fill(expect.stringMatching(told)));
    expect(pidsIn(box.path("pids"))).toHaveLength(1);
    expect(await seenBy(connection)).toMatchObject({ hanging: 0 });
    expect(states).toEqual(["connecting", "connected", "failed", "connecting", "connected"]);
  });

  test("a server that may have written has time to save once its input ends", async () => {
    const box = sandbox();
    const { command, args } = stub();
    const entry = { command: "sh", args: ["-c", '"$@"; sleep 0.04; : > saved', "sh", command, ...args] };
    const connection = await connectionTo(entry, {}, box);
    await connection.callTool("pid");
    await connection.close();
    expect(box.exists("saved")).toBe(true);
  });

  test("closing ends a grandchild that ignores end of input and SIGTERM", async () => {
    const box = sandbox();
    const { command, args } = stub({ stubborn: true, pids: box.path("pids") });
    const connection = await connectionTo(
      { command: "sh", args: ["-c", '"$@"; true', "sh", command, ...args] },
      {},
      box,
    );
    await connection.connect();
    const [pid] = pidsIn(box.path("pids"));
    expect([isRunning(pid), pid === connection.details.pid]).toEqual([true, false]);
    await connection.close();
    await expect.poll(() => isRunning(pid)).toBe(false);
  });
});

test("by option, an idle server stops and a dropped one starts again", async () => {
  const connection = await connectionTo(stub(), { idleTimeoutMs: 30, autoReconnect: true });
  const first = Number(textOf(await connection.callTool("pid")));
  await expect.poll(() => [connection.state, isRunning(first)]).toEqual(["idle", false]);
  await expect(connection.callTool("crash")).rejects.toMatchObject({ code: "SERVER_EXITED" });
  expect(Number(textOf(await connection.callTool("pid")))).not.toBe(first);
});

test("an older server's question goes to the only caller, and is declined among several", async () => {
  const connection = await connectionTo(stub());
  const asked = [];
  const as = (caller, signal?) => ({
    caller,
    signal,
    onElicit: () => asked.push(caller) && { action: "accept", content: { name: caller } },
  });
  const ask = async (options) =>
    JSON.parse(textOf(await connection.callTool("ask", { message: "Who?" }, options)));
  expect(await ask({})).toEqual({ action: "decline" });
  const stop = new AbortController();
  const hanging = connection.callTool("hang", {}, as("ann", stop.signal)).catch(() => {});
  expect(await ask(as("ann"))).toEqual({ action: "accept", content: { name: "ann" } });
  expect(await ask(as("bob"))).toEqual({ action: "decline" });
  stop.abort();
  await hanging;
  // Her call may go on, until the server has answered it.
  expect(await ask(as("bob"))).toEqual({ action: "decline" });
  expect(await ask(as("ann"))).toMatchObject({ action: "accept" });
  await connection.callTool("release");
  await expect.poll(() => ask(as("bob"))).toMatchObject({ action: "accept" });
  expect(asked).toEqual(["ann", "ann", "bob"]);
});
