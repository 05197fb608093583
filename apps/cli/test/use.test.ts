import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { join } from "node:path";
import { shellQuote } from "@mcpyard/core";
import { cliPath, hasPrograms, isRunning, repoRoot, sandbox, startProcess } from "@mcpyard/testing";
import { everything, pidsIn, sdkServer, startEverything, stub } from "@mcpyard/testing/upstreams";
import { listenForTest, mockHttp, yardOf } from "@mcpyard/testing/yards";
import { describe, expect, onTestFinished, test } from "vitest";

function withServers(mcpServers, box = sandbox()) {
  box.write(box.userConfig, { mcpServers });
  return box;
}

/** Runs the CLI on a pseudo-terminal. */
function onTerminal(box, args) {
  const line = [process.execPath, cliPath, ...args].map(shellQuote).join(" ");
  return startProcess("script", ["-qec", line, "/dev/null"], {
    cwd: box.cwd,
    env: { ...box.env, TERM: "xterm" },
  });
}

describe("published and SDK servers", () => {
  test("add, then call, prints a file outside the project byte for byte", async () => {
    const box = sandbox();
    const content = "one\r\n\x1b[31mtwo é, and no line break";
    const file = box.write("~/shared/a.txt", content);
    const secret = box.write("secret.txt", "not shared");
    // `npx` finds the package here, so it needs no registry.
    symlinkSync(join(repoRoot, "node_modules"), box.path("node_modules"));
    box.write("package.json", { private: true });
    const env = { npm_config_offline: "true", npm_config_update_notifier: "false" };
    const add = "mcp add fs -- npx -y @modelcontextprotocol/server-filesystem".split(" ");
    await box.run([...add, box.path("~/shared")]);
    expect(await box.run(["call", "fs", "read_text_file", `path=${file}`], { env })).toMatchObject({
      stdout: content,
      stderr: "",
      code: 0,
    });
    expect(await box.run(["call", "fs", "read_text_file", `path=${secret}`], { env })).toMatchObject({
      stdout: "",
      stderr: expect.stringContaining("Access denied"),
      code: 1,
    });
  });

  test("server-everything on stdio: tools, resources, read and prompts", async () => {
    const box = withServers({ ev: everything() });
    const tools = JSON.parse((await box.run(["tools", "--json"])).stdout);
    expect(tools[0]).toEqual({
      name: "mcp__ev__echo",
      server: "ev",
      tool: "echo",
      description: expect.any(String),
      inputSchema: expect.any(Object),
    });
    const [resources, prompts, read, prompt] = await Promise.all([
      box.run(["resources"]),
      box.run(["prompts"]),
      box.run(["read", "ev", "demo://resource/dynamic/blob/7"]),
      box.run(["prompts", "ev", "args-prompt", "city=Oslo"]),
    ]);
    expect(resources.stdout).toMatch(
      /^ev +demo:\/\/resource\/static\/document\/features\.md .*\{resourceId\}/ms,
    );
    expect(prompts.stdout).toMatch(/^ev +args-prompt +city \[state\] /m);
    expect(read.stdout).toMatch(/^Resource 7: This is a base64 blob/);
    expect(prompt.stdout).toContain("Oslo");
  });

  test.each([
    ["streamableHttp", "http"],
    ["sse", "sse"],
  ])("server-everything on %s, with its type given or inferred", async (transport, type) => {
    const box = sandbox();
    const { url, child } = await startEverything(transport, box.env);
    onTestFinished(() => void child.kill("SIGKILL"));
    // In capitals, the path does not give the type away.
    const yard = await yardOf(box, { typed: { type, url }, inferred: { url: url.replace("/sse", "/SSE") } });
    expect(await box.run(["call", "typed", "get-sum", "a=2", "b=40"])).toMatchObject({
      stdout: "The sum of 2 and 40 is 42.",
      code: 0,
    });

    const connection = yard.connection("inferred");
    let onProgress;
    const begun = new Promise((resolve) => {
      onProgress = resolve;
    });
    const running = connection.callTool(
      "trigger-long-running-operation",
      { duration: 50, steps: 1_000 },
      { onProgress },
    );
    await begun;
    expect([connection.server.definition.type, connection.details.transport]).toEqual(["http", type]);
    child.kill("SIGKILL");
    await expect(running).rejects.toMatchObject({ code: "CONNECTION_LOST" });
  });

  test.each([1, 2])("a server on SDK %i.x", async (line) => {
    const { stdout, code } = await withServers({ s: sdkServer(line) }).run([
      "call",
      "s",
      "double",
      "n=21",
      "--json",
    ]);
    expect([JSON.parse(stdout), code]).toEqual([{ content: [{ type: "text", text: "42" }] }, 0]);
  });
});

test.each(["pending", "rejected", "edited"])(
  "a %s project entry runs nothing and gets no request",
  async (state) => {
    const [box, mock] = [sandbox(), await mockHttp()];
    const write = (version) =>
      box.write(".mcp.json", {
        mcpServers: {
          local: stub({ pids: box.path("pids"), version }),
          remote: { ...mock.entry, headersHelper: `touch helped${version}` },
        },
      });
    write(1);
    const decide = { pending: undefined, rejected: ["reject"], edited: ["approve", "--yes"] }[state];
    if (decide) for (const name of ["local", "remote"]) await box.run([...decide, name]);
    if (state === "edited") write(2);
    const named = [
      ["tools", "local"],
      ["call", "remote", "echo"],
      ["call", "local", "echo"],
      ["read", "remote", "a://b"],
      ["prompts", "local", "p"],
    ];
    for (const result of await Promise.all(named.map((args) => box.run(args)))) {
      expect(result).toMatchObject({
        code: 1,
        stdout: "",
        stderr: expect.stringContaining("mcpyard approve"),
      });
    }
    for (const { code } of await Promise.all(
      [["tools", "--refresh"], ["resources"], ["gateway"]].map((args) => box.run(args)),
    ))
      expect(code).toBe(0);
    expect([readdirSync(box.cwd).sort(), mock.requests]).toEqual([[".git", ".mcp.json"], []]);
  },
);

test.runIf(hasPrograms("openssl"))(
  "an https server is reached through a proxy's tunnel, and only with a trusted certificate",
  async () => {
    const [box, mock, tunnels] = [sandbox(), await mockHttp(), []];
    const request =
      "req -x509 -nodes -newkey rsa:2048 -subj /CN=mcp.test -addext subjectAltName=DNS:mcp.test";
    execFileSync("openssl", `${request} -keyout key.pem -out cert.pem`.split(" "), {
      cwd: box.cwd,
      stdio: "ignore",
    });
    const secure = createSecureServer({ key: box.read("key.pem"), cert: box.read("cert.pem") }, mock.handle);
    const proxy = createServer().on("connect", ({ url }, socket) => {
      tunnels.push(url);
      socket.write("HTTP/1.1 200 OK\r\n\r\n");
      secure.emit("connection", socket);
    });
    const HTTPS_PROXY = await listenForTest(proxy);
    withServers({ s: { type: "http", url: "https://mcp.test/mcp" } }, box);
    const call = (env?) => box.run(["call", "s", "echo"], { env: { HTTPS_PROXY, ...env } });
    expect([await call(), mock.requests]).toMatchObject([
      { code: 1, stderr: expect.stringContaining("certificate") },
      [],
    ]);
    expect(await call({ NODE_EXTRA_CA_CERTS: box.path("cert.pem") })).toMatchObject({
      code: 0,
      stdout: "called echo",
    });
    expect(new Set(tunnels)).toEqual(new Set(["mcp.test:443"]));
  },
);

describe("tools", () => {
  test("it asks only the servers with no catalogue, and then loads no SDK", async () => {
    const box = sandbox();
    const pids = box.path("pids");
    withServers({ a: stub({ pids }), b: stub({ pids }) }, box);
    const startsAfter = async (...args) => (await box.run(args)).code === 0 && pidsIn(pids).length;
    expect([
      await startsAfter("tools", "a"),
      await startsAfter("tools"),
      await startsAfter("tools", "--refresh"),
    ]).toEqual([1, 2, 4]);

    const spy = box.write(
      "spy.cjs",
      `const fs = require("fs"), { readFileSync } = fs;
      fs.readFileSync = (file, ...rest) => (/chunks/.test(file) && fs.appendFileSync("loaded", file + "\\n"), readFileSync(file, ...rest));`,
    );
    const loadsSdk = async (...args) => {
      box.write("loaded", "");
      const result = await box.run(args, { env: { NODE_OPTIONS: `--require ${spy}` } });
      const chunks = box.read("loaded").trim().split("\n");
      return { ...result, sdk: chunks.some((file) => readFileSync(file, "utf8").includes("mcp.SdkError")) };
    };
    expect(await loadsSdk("tools")).toMatchObject({
      sdk: false,
      stdout: expect.stringMatching(/^b +echo +Does echo/m),
      stderr: expect.stringMatching(/2 cached catalogues, up to \d+ seconds? old/),
    });
    expect(await loadsSdk("tools", "a")).toMatchObject({
      sdk: true,
      stdout: expect.stringMatching(/^echo +\[text\] +Does/m),
    });
    expect(pidsIn(pids).filter(isRunning)).toEqual([]);
  });

  test("a failing server shows the masked end of its stderr, and hides no other", async () => {
    const bad = {
      command: "sh",
      args: ["-c", 'printf "\\033[2Jbad key $API_KEY\\n" >&2; exit 7'],
      env: { API_KEY: "canary-key" },
    };
    const { stdout, stderr, code } = await withServers({ bad, good: stub() }).run(["tools", "--json"]);
    expect([JSON.parse(stdout)[0].server, code]).toEqual(["good", 1]);
    expect(stderr).toBe('error: "bad" exited with code 7\nIts stderr ended with:\n  \\u001b[2Jbad key ***\n');
  });
});

describe("call", () => {
  test("slips get a suggestion and the right exit code", async () => {
    const box = withServers({
      files: stub({ schema: { type: "object", properties: { count: { type: "integer" } } } }),
    });
    const slips = [
      ["fiels", "echo"],
      ["files", "ecoh"],
      ["files", "echo", "cont=1"],
      ["files", "echo", "count=many"],
      ["files", "echo", "--mcp-config", "none.json"],
    ];
    const results = await Promise.all(slips.map((args) => box.run(["call", ...args])));
    expect(results.map(({ code, stderr }) => [code, stderr.trim().split("\n").at(-1)])).toEqual([
      [1, 'Did you mean "files"?'],
      [1, 'Did you mean "echo"?'],
      [2, 'Did you mean "count"?'],
      [2, expect.stringContaining("must be a whole number")],
      [1, expect.stringContaining("no such file")],
    ]);
  });

  test("arguments come from stdin, and what is not text is named on stderr", async () => {
    const content = [
      { type: "text", text: "a" },
      { type: "image", mimeType: "image/png", data: "AAAA" },
      { type: "resource_link", name: "n", uri: "x://y" },
    ];
    const result = await withServers({ s: stub() }).run(["call", "s", "raw", "-"], {
      input: JSON.stringify({ result: { content } }),
    });
    expect(result).toMatchObject({
      stdout: "a\nx://y",
      stderr: expect.stringContaining("image/png, 3 bytes"),
      code: 0,
    });
  });

  // `script` takes other options off Linux.
  test.runIf(hasPrograms("script"))(
    "a terminal gets a spinner, the server's question, and escaped text",
    async () => {
      const { command, args } = stub();
      const box = withServers({
        s: {
          command: "sh",
          args: ["-c", 'until [ -e go ]; do sleep .05; done; exec "$@"', "sh", command, ...args],
        },
      });
      const { child, output, done } = onTerminal(box, [
        "call",
        "s",
        "ask",
        '{"message": "Name\\u001b]0;owned\\u0007?"}',
      ]);
      onTestFinished(() => void child.kill("SIGKILL"));
      await expect.poll(() => output.stdout).toMatch(/[⠋⠙⠹] Starting s/);
      box.write("go", "");
      for (const [prompt, answer] of [
        ["Answer? [y/N]", "y\r"],
        ["name (string):", "Ann\u202e\r"],
      ]) {
        await expect.poll(() => output.stdout).toContain(prompt);
        child.stdin.write(answer);
      }
      const { stdout, code } = await done;
      expect([code, stdout.includes("\x07")]).toEqual([0, false]);
      expect(stdout).toContain('"s" asks: Name\\u001b]0;owned\\u0007?');
      expect(stdout).toContain('{"action":"accept","content":{"name":"Ann\\u202e"}}\r\n');
    },
  );
});

test("a prompt's arguments are checked like a tool's, and a tool may be given its full name", async () => {
  const box = sandbox();
  box.write(box.userConfig, { mcpServers: { ev: everything() } });
  const results = await Promise.all([
    box.run(["prompts", "ev", "args-prompt", "city=Oslo", "stat=Viken"]),
    box.run(["prompts", "ev", "args-prompt", '{"city": "a=b", "state": 7}']),
    box.run(["call", "ev", "mcp__ev__echo", "message=hi"]),
  ]);
  expect(results.map(({ code, stdout, stderr }) => [code, stdout + stderr])).toEqual([
    [2, expect.stringContaining('Did you mean "state"?')],
    [0, "What's weather in a=b, 7?"],
    [0, "Echo: hi"],
  ]);
});
