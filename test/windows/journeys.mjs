// What a person does, from start to end.
import assert from "node:assert/strict";
import { join } from "node:path";
import { it } from "node:test";
import { repoRoot, startProcess } from "../support/sandbox.mjs";
import { connect, isRunning, STUB, stub, until, windowsBox } from "./box.mjs";

const FILESYSTEM = join(repoRoot, "node_modules/@modelcontextprotocol/server-filesystem/dist/index.js");

export function journeys() {
  it("the main job: add, approve, call, a rule, the log, doctor and export", async (t) => {
    const box = windowsBox(t);
    box.write("naïve note.txt", "written on Windows");
    // As PowerShell passes it on: without `--`.
    await box.ok(["add", "-s", "project", "fs", "node", "--no-warnings", FILESYSTEM, "."]);
    assert.match(await box.ok("list"), /fs .*pending/);
    await box.ok("approve fs --yes");
    assert.equal(await box.ok(["call", "fs", "read_text_file", "path=naïve note.txt"]), "written on Windows");
    await box.ok("deny fs write_file");
    // The same folder, in another case.
    const denied = await box.run(["call", "fs", "write_file", "path=a", "content=b"], {
      cwd: box.cwd.toLowerCase(),
    });
    assert.match(denied.stderr, /denied|denies/);
    assert.ok(!box.exists("a"));
    assert.match(await box.ok("rules"), /write_file/);
    const calls = (await box.ok("logs --json")).split("\n").map((line) => JSON.parse(line));
    const outcomes = calls.filter(({ tool }) => tool).map(({ tool, outcome }) => `${tool} ${outcome}`);
    assert.deepEqual(outcomes, ["read_text_file ok", "write_file denied"]);
    assert.match(await box.ok("doctor"), /fs/);
    await box.ok("add mine node server.js");
    await box.ok("export claude mine --write");
    assert.deepEqual(Object.keys(JSON.parse(box.read("~/.claude.json")).projects), [
      box.cwd.replaceAll("\\", "/"),
    ]);
  });

  it("the gateway on stdio fills in ${PATH} and secrets, and an entry's variable wins in any case", async (t) => {
    const box = windowsBox(t);
    await box.ok("secret set STORED", { input: "from the store\r\n" });
    await box.ok(["secret", "set", "ASKED", "--command", "vault"]);
    box.write(join(box.bin, "vault.cmd"), "@echo from the vault\r\n");
    const env = { SEEN: "${PATH}|${secret:STORED}|${secret:ASKED}", Flavour: "the entry's" };
    box.configure({ s: { ...stub(), env } });
    const call = await connect(box.start(["gateway"], { env: { FLAVOUR: "the shell's" } }));
    assert.equal(await call("s__env", { name: "SEEN" }), `${box.env.Path}|from the store|from the vault`);
    assert.equal(await call("s__env", { name: "FLAVOUR" }), "the entry's");
  });

  it("the gateway on HTTP takes a named token, which a one-word headersHelper gives to our client", async (t) => {
    const [team, box] = [windowsBox(t), windowsBox(t)];
    team.configure({ s: stub() });
    const token = await team.ok("token add ada");
    const { child, output } = team.start([
      "gateway",
      "--transport",
      "http",
      "--listen",
      "127.0.0.1:0",
      "--named-tokens",
    ]);
    const url = await until(() => /http:\/\/127\S+/.exec(output.stderr)?.[0], "the gateway listened");
    box.write(join(box.bin, "headers.cmd"), `@echo {"Authorization": "Bearer ${token}"}\r\n`);
    box.configure({ team: { type: "http", url, headersHelper: "headers" } });
    box.env.NODE_OPTIONS = `--require ${JSON.stringify(join(repoRoot, "test/windows/no-keep-alive.cjs"))}`;
    assert.equal(await box.ok("call team s__echo text=hello"), "hello");
    await team.ok("token remove ada");
    assert.match((await box.run(["call", "team", "s__echo"])).stderr, /401|sign|refus/i);
    child.kill();
  });

  it("migrate leaves bridges that start, and its undo the files as they were", async (t) => {
    const box = windowsBox(t);
    const secret = "sk-0123456789abcdefghijklmnop";
    const desktop = "~/AppData/Roaming/Claude/claude_desktop_config.json";
    const key = box.cwd.replaceAll("\\", "/");
    const files = {
      [desktop]: { mcpServers: { notes: { ...stub(), env: { API_KEY: secret } } } },
      "~/.claude.json": { projects: { [key]: { mcpServers: { here: stub({ tools: 1 }) } } } },
    };
    const before = Object.values(files).map((value) =>
      JSON.stringify(value, null, 2).replaceAll("\n", "\r\n"),
    );
    for (const [at, file] of Object.keys(files).entries()) box.write(file, before[at]);
    await box.ok("migrate --yes");
    assert.ok(!box.read(desktop).includes(secret));
    const { projects } = JSON.parse(box.read("~/.claude.json"));
    assert.deepEqual(Object.keys(projects), [key]);
    assert.ok(projects[key].mcpServers.here.args.includes("gateway"));

    const { command, args, env } = JSON.parse(box.read(desktop)).mcpServers.notes;
    const bridge = startProcess(command, args, { cwd: box.env.SystemRoot, env: { ...box.env, ...env } });
    t.after(() => bridge.child.kill());
    assert.equal(await (await connect(bridge))("env", { name: "API_KEY" }), secret);
    bridge.child.stdin.end();
    await bridge.done;
    await box.ok("migrate --undo --yes");
    assert.deepEqual(Object.keys(files).map(box.read), before);
  });

  it("share keeps one process behind a shim for all commands, until stop", async (t) => {
    const box = windowsBox(t);
    box.shim(join(box.bin, "notes.cmd"), STUB);
    box.configure({ s: { command: "notes" } });
    await box.ok("share s");
    const pid = await box.ok("call s pid");
    assert.equal(await box.ok("call s pid"), pid);
    const [{ name, keeperPid }] = JSON.parse(await box.ok("ps --json"));
    assert.equal(name, "s");
    await box.ok("stop");
    await until(() => !isRunning(pid) && !isRunning(keeperPid), "both have ended");
  });
}
