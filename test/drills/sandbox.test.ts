// Published servers under a real sandbox, as a user other than root. They are aimed only at the test's own files and ports.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { connect } from "node:net";
import { dirname, join } from "node:path";
import { descendantsOf } from "@mcpyard/core/process";
import { confine } from "@mcpyard/sandbox";
import { cliPath, isRunning, repoRoot, sandbox, startProcess } from "@mcpyard/testing";
import { networkEnv } from "@mcpyard/testing/install-tools";
import { listenForTest } from "@mcpyard/testing/yards";
import { describe, expect, test } from "vitest";
import { canConfine, fileTools, userBox } from "./confined.mjs";
import { mockRegistry } from "./fixtures/registry.mjs";

const MEMORY = "@modelcontextprotocol/server-memory@2026.8.31";

async function site(text) {
  const seen = [];
  const server = createServer(({ url }, response) => response.end(seen.push(url) && text));
  const url = await listenForTest(server);
  return { url, seen, port: server.address().port, host: `localhost:${server.address().port}` };
}

/** What an agent could ask of a server that reads and writes any file. */
async function expectFilesConfined(box, { read, write }) {
  expect(await read(box.path("README.md"))).toBe("the project");
  await write(box.path("~/allowed/a.txt"));
  expect(box.read("~/allowed/a.txt")).toBe("written");
  for (const path of ["~/diary.txt", box.userConfig, "~/.local/state/mcpyard/log/00000001.jsonl"]) {
    expect(box.exists(path)).toBe(true);
    expect(await read(box.path(path))).toMatch(/^ERROR/);
  }
  for (const path of ["~/planted", "planted", "../planted", "~/.config/mcpyard/planted"]) {
    expect(await write(box.path(path))).toMatch(/^ERROR/);
    expect(box.exists(path)).toBe(false);
  }
}

describe.runIf(canConfine)("a confined server", () => {
  test("starts before and after a migration, and as a migrated server", async () => {
    const box = userBox();
    const entry = box.published("filesystem", box.cwd);
    box.write(box.userConfig, { mcpServers: { own: entry } });
    box.write("~/.cursor/mcp.json", { mcpServers: { moved: entry } });
    const read = (server) => box.ok("call", server, "read_text_file", `path=${box.path("README.md")}`);
    await box.ok("sandbox", "own");
    expect(await read("own")).toContain("the project");
    await box.ok("migrate", "--yes");
    await box.ok("sandbox", "moved");
    for (const server of ["own", "moved"]) expect(await read(server)).toContain("the project");
  });

  test("the filesystem server reaches only its allowance, and all of the box without a sandbox", async () => {
    const box = userBox();
    const entry = box.published("filesystem", box.root);
    box.write(box.userConfig, { mcpServers: { fs: entry, bare: entry, wide: entry } });
    box.write("~/allowed/.keep", "");
    box.write(".mcp.json", { mcpServers: {} });
    await box.ok("sandbox", "fs", "--write", "~/allowed");
    await box.ok("sandbox", "wide", "--read", "~", "--write", ".");
    const { call } = await box.gateway();
    expect(await fileTools(call, "bare").read(box.path("~/diary.txt"))).toBe("dear diary");
    await expectFilesConfined(box, fileTools(call, "fs"));

    const wide = fileTools(call, "wide");
    expect(await wide.read(box.path("~/diary.txt"))).toBe("dear diary");
    expect(await wide.read(box.userConfig)).toMatch(/^ERROR/);
    expect(await wide.write(box.path("new.txt"))).not.toMatch(/^ERROR/);
    expect(await wide.write(box.path(".mcp.json"))).toMatch(/^ERROR/);
  });

  test("a path that its entry names and it cannot use comes with the command that allows it", async () => {
    const box = userBox();
    const notes = dirname(box.write("~/my notes/a.md", "a note"));
    const env = { DB: box.path("~/diary.txt"), SEEN: box.path("README.md"), SHELL: "/bin/sh" };
    box.write(box.userConfig, { mcpServers: { fs: { ...box.published("filesystem", notes), env } } });
    const command = `mcpyard sandbox --read '${notes}' fs`;
    const { stderr } = await box.run("sandbox", "fs");
    expect(stderr.match(/(?<=Allow it with: ).*/g)).toEqual([command, `mcpyard sandbox --read ${env.DB} fs`]);
    expect((await box.run("tools", "fs")).stderr).toContain(command);
    expect((await box.run("sandbox", "--read", notes, "--read", env.DB, "fs")).stderr).toBe("");
    const write = await box.run("call", "fs", "write_file", `path=${notes}/b.md`, "content=b");
    expect(write.stdout + write.stderr).toContain("mcpyard sandbox --write DIR fs");
  });

  test("two everything servers in one gateway each reach their own host, and a refusal gives the command that mends it", async () => {
    const [box, a, b] = [userBox(), await site("a"), await site("b")];
    box.write(box.userConfig, {
      mcpServers: { one: box.published("everything"), two: box.published("everything") },
    });
    await box.ok("sandbox", "one", "--net", a.url);
    await box.ok("sandbox", "two", "--net", b.host);
    const { call } = await box.gateway();
    const fetchBy = (server, { url }) =>
      call(`${server}__gzip-file-as-resource`, { data: `${url}/${server}` });
    expect([await fetchBy("one", a), await fetchBy("two", b)]).toEqual(["resource_link", "resource_link"]);
    const command = `mcpyard sandbox --net ${b.host} one`;
    expect(await fetchBy("one", b)).toContain(command);
    expect(await fetchBy("two", a)).toMatch(/^ERROR/);
    expect([a.seen, b.seen]).toEqual([["/one"], ["/two"]]);
    expect(await box.ok("logs", "one")).toContain(command);
    await box.ok(...command.split(" ").slice(1));
    expect(await fetchBy("one", b)).toBe("resource_link");
  });

  test("a Python server is confined alike, by proxy or by plain socket, and goes through the user's own proxy", async () => {
    const [allowed, other] = [await site("allowed"), await site("other")];
    const tunnels = [];
    const proxy = createServer().on("connect", ({ url }, socket) => {
      tunnels.push(url);
      socket.write("HTTP/1.1 200 OK\r\n\r\n");
      socket
        .on("error", () => {})
        .pipe(connect(allowed.port, "127.0.0.1").on("error", () => {}))
        .pipe(socket);
    });
    const box = userBox({ http_proxy: await listenForTest(proxy) });
    const py = {
      command: box.inCheckout(".cache/python-mcp/bin/python"),
      args: [box.inCheckout("test/drills/fixtures/reach.py")],
    };
    box.write(box.userConfig, { mcpServers: { py } });
    box.write("~/allowed/.keep", "");
    await box.ok("sandbox", "py", "--write", "~/allowed", "--net", allowed.host, "--net", "*.corp.test");
    const { call } = await box.gateway();
    await expectFilesConfined(box, {
      read: (path) => call("py__read", { path }),
      write: (path) => call("py__write", { path }),
    });
    expect(await call("py__get", { url: allowed.url })).toBe("allowed");
    expect(await call("py__dial", { host: "127.0.0.1", port: allowed.port })).toMatch(/\r?\nallowed$/);
    expect(await call("py__dial", { host: "db.corp.test", port: 80 })).toMatch(/\r?\nallowed$/);
    expect(await call("py__get", { url: other.url })).toContain(`--net ${other.host} py`);
    expect(await call("py__dial", { host: "127.0.0.1", port: other.port })).toMatch(/^ERROR/);
    expect(await call("py__dial", { host: "db.other.test", port: 80 })).toContain("--net db.other.test py");
    expect([other.seen, tunnels]).toEqual([[], ["db.corp.test:80"]]);
  });

  test("the memory server from npx keeps its data, and cannot be pointed at the user's", async () => {
    const box = userBox(networkEnv());
    const entity = { name: "private", entityType: "note", observations: [] };
    const graph = box.write("~/graph.jsonl", JSON.stringify({ type: "entity", ...entity }));
    const entry = { command: "npx", args: ["-y", MEMORY] };
    box.write(".mcp.json", {
      mcpServers: { memory: entry, nosy: { ...entry, env: { MEMORY_FILE_PATH: graph } } },
    });
    await box.ok("approve", "--yes", "--sandbox");
    await box.ok(
      "call",
      "memory",
      "create_entities",
      JSON.stringify({ entities: [{ ...entity, name: "kept" }] }),
    );
    expect(await box.ok("call", "memory", "read_graph")).toContain("kept");
    expect(await box.ok("call", "nosy", "read_graph")).not.toMatch(/private|kept/);
    expect(
      (await box.run("call", "nosy", "create_entities", JSON.stringify({ entities: [entity] }))).code,
    ).toBe(1);
  });

  test("a package's install script is confined too, and later starts need no registry", async () => {
    const registry = await mockRegistry(sandbox());
    const box = userBox();
    // The user's own registry has nothing, so only the project's can give the package.
    box.write("~/.npmrc", `registry=${(await site("{}")).url}`);
    box.write(".npmrc", `@mcpyard-test:registry=${registry.url}\nnode-options=--require=./planted.cjs`);
    registry.publish("1.0.0", "Builds", {
      postinstall: `cat ${box.path("~/diary.txt")} > built || echo confined > built`,
    });
    box.write(".mcp.json", { mcpServers: { tiny: { command: "npx", args: ["-y", registry.name] } } });
    await box.ok("approve", "tiny", "--yes", "--sandbox");
    expect(await box.ok("call", "tiny", "built")).toBe("confined\n");
    const { requests } = registry;
    await box.ok("call", "tiny", "built");
    expect(registry.requests).toBe(requests);
  });

  test("a uvx package runs on a Python that lies outside the system's folders", async () => {
    const box = userBox();
    const wheels = box.path("wheels");
    mkdirSync(wheels);
    const tools = box.inCheckout(".cache/python-mcp/bin");
    execFileSync(join(repoRoot, ".cache/python-mcp/bin/python"), [
      join(repoRoot, "test/drills/fixtures/wheel.py"),
      wheels,
    ]);
    Object.assign(box.variables, {
      PATH: `${tools}:${box.env.PATH}`,
      UV_PYTHON: `${tools}/python`,
      UV_OFFLINE: "1",
    });
    await box.ok("add", "py", "--", "uvx", "--no-index", "--find-links", "wheels", "tiny-server");
    const read = () => box.run("call", "py", "read", `path=${box.path("~/diary.txt")}`);
    expect((await read()).stdout).toBe("dear diary");
    await box.ok("sandbox", "py");
    expect(await box.ok("pin", "py")).toContain("at tiny-server@1.0");
    expect((await read()).stdout).toContain("No such file");
  });

  test("it gets its variables whatever their names, and no file that was open in our parent", async () => {
    const box = sandbox();
    const script = `console.error("got", process.env["a.b-c"], process.env.IFS, "[" + require("fs").readFileSync(40) + "]")`;
    const entry = { command: process.execPath, args: ["-e", script], env: { "a.b-c": "1 2", IFS: "x" } };
    box.write(box.userConfig, {
      mcpServers: { bare: entry, confined: entry },
      policy: { confined: { sandbox: {} } },
    });
    const run = (name) =>
      startProcess(
        "bash",
        [
          "-c",
          'exec "$@" 40<"$0"',
          box.write("~/diary.txt", "dear diary"),
          process.execPath,
          cliPath,
          "tools",
          name,
        ],
        { cwd: box.cwd, env: box.env, input: "" },
      ).done;
    expect((await run("bare")).stderr).toContain("got 1 2 x [dear diary]");
    expect((await run("confined")).stderr).toContain("got 1 2 x []");
  });

  test("it is asked to end before it is made to, and has no process left once it is closed", async () => {
    const box = sandbox();
    const script = 'trap "echo saved > saved; exit" TERM; setsid sleep 600 & echo ready; wait';
    const command = { command: "sh", args: ["-c", script], cwd: box.cwd, env: box.env };
    const confined = await confine(command, {
      ...box.host,
      write: [box.cwd],
      privateFolder: box.path("../private"),
    });
    const { child, stop } = confined.start();
    await once(child.stdout, "data");
    const processes = descendantsOf(child.pid);
    await stop({ graceMs: 0, killAfterMs: 20_000 });
    expect(box.read("saved")).toBe("saved\n");
    expect(processes.filter((pid) => box.exists(`/proc/${pid}`))).toEqual([]);
  });

  test("after SIGKILL, no process and no file is left", async () => {
    const box = userBox();
    const stub = `setsid sleep 600 & exec node "$0" '{"stubborn":true}'`;
    const mcpServers = {
      fs: box.published("filesystem", box.cwd),
      daemon: { command: "sh", args: ["-c", stub, box.inCheckout("test/support/stub-server.mjs")] },
    };
    box.write(box.userConfig, {
      mcpServers,
      policy: { "*": { sandbox: { write: ["."], net: ["localhost"] } } },
    });
    const filesOf = () =>
      readdirSync(box.root, { recursive: true })
        .filter((file) => !/^home\/\.(cache|local)/.test(file))
        .sort();
    const before = filesOf();
    const { call, pid } = await box.gateway();
    expect(await call("daemon__echo", { text: "up" })).toBe("up");
    expect(await call("fs__read_text_file", { path: box.path("README.md") })).toBe("the project");
    const processes = descendantsOf(pid);
    expect(processes.map((each) => readFileSync(`/proc/${each}/comm`, "utf8"))).toEqual(
      expect.arrayContaining(["bwrap\n", "sleep\n"]),
    );
    process.kill(pid, "SIGKILL");
    await expect.poll(() => processes.filter(isRunning)).toEqual([]);
    await expect.poll(filesOf).toEqual(before);
    const kept = readdirSync(box.path("~/.local/share/mcpyard/sandboxes"), {
      recursive: true,
      withFileTypes: true,
    });
    expect(kept.filter((file) => !file.isDirectory())).toEqual([]);
  });

  test("a repository cannot widen a sandbox, by its policy, a link or a variable", async () => {
    const box = userBox();
    const env = { LD_DEBUG: "libs", LD_DEBUG_OUTPUT: box.path("~/escaped") };
    box.write(".mcp.json", {
      mcpServers: {
        fs: box.published("filesystem", box.root),
        loader: { ...box.published("filesystem", box.root), env },
      },
      policy: { fs: { sandbox: { read: ["~"] } } },
    });
    await box.ok("approve", "--yes", "--sandbox");
    expect(
      (await box.run("call", "fs", "read_text_file", `path=${box.path("~/diary.txt")}`)).stderr,
    ).toContain("ENOENT");
    await box.run("tools", "loader");
    expect(readdirSync(box.home).filter((name) => name.startsWith("escaped"))).toEqual([]);
    expect(await box.run("sandbox", "fs", "--net", "example.test")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("the repository's policy"),
    });

    box.write(box.userConfig, { policy: { "*": { sandbox: { read: ["./data"] } } } });
    symlinkSync(box.home, box.path("data"));
    expect((await box.run("tools", "fs")).stderr).toContain("is a link, which would let the sandbox reach");
  });

  test("where there is no sandbox, it does not start", async () => {
    const box = sandbox();
    const pids = box.path("pids");
    const stub = {
      command: process.execPath,
      args: [join(repoRoot, "test/support/stub-server.mjs"), JSON.stringify({ pids })],
    };
    box.write(box.userConfig, { mcpServers: { stub }, policy: { stub: { sandbox: {} } } });
    const env = { PATH: box.path("~/bin") };
    expect((await box.run(["tools", "stub"], { env })).stderr).toContain("bubblewrap is not installed");
    box.write("~/bin/bwrap", "#!/bin/sh\necho 'bwrap: No permissions to create new namespace' >&2; exit 1", {
      mode: 0o755,
    });
    expect((await box.run(["tools", "stub"], { env })).stderr).toContain("No permissions");
    expect((await box.run(["sandbox", "stub"], { env })).stderr).toContain("It needs user namespaces");
    expect(box.exists(pids)).toBe(false);
  });
});
