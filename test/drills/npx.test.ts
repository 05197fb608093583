// `npx` entries at an exact version, beside the real `npx`, on a registry of the test's own.
import { mkdirSync, readdirSync, readFileSync, rmSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import { openYard } from "@mcpyard/client";
import { directCommand } from "@mcpyard/programs/install";
import { sandbox, startProcess } from "@mcpyard/testing";
import { networkEnv } from "@mcpyard/testing/install-tools";
import { expect, onTestFinished, test, vi } from "vitest";
import { mockRegistry } from "./fixtures/registry.mjs";

const NAME = "@mcpyard-test/tiny";
const SPEC = `${NAME}@1.0.0`;

/** A server whose one tool tells how it was started. With an argument, it prints that and ends. */
const files = (mark) => ({
  "main.cjs": `#!/usr/bin/env node
const facts = { mark: require("./mark.cjs"), parent: process.ppid, folder: __dirname, argv: process.argv.slice(1), env: process.env };
if (process.argv[2]) return console.log(JSON.stringify(facts));
const answers = {
  initialize: ({ protocolVersion }) => ({ protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "tiny", version: "1" } }),
  "tools/list": () => ({ tools: [{ name: "facts", inputSchema: { type: "object" } }] }),
  "tools/call": () => ({ content: [{ type: "text", text: JSON.stringify(facts) }] }),
};
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const answer = answers[method] ? { result: answers[method](params) } : { error: { code: -32601, message: "No" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
});`,
  "mark.cjs": `module.exports = ${JSON.stringify(mark)};`,
});

async function registryWith(mark, scripts, more = {}) {
  const registry = await mockRegistry(sandbox());
  registry.publish("1.0.0", "", scripts, { ...more, files: { ...files(mark), ...more.files } });
  return registry;
}

function userOf(registry) {
  const box = sandbox();
  box.write("~/.npmrc", `registry=${registry.url}\nupdate-notifier=false\nfetch-retries=0`);
  box.write(box.userConfig, { mcpServers: { tiny: { command: "npx", args: ["-y", SPEC] } } });
  const command = (args, more) => ({ command: "npx", args, cwd: box.cwd, env: box.env, ...more });
  async function factsOf({ command, args, cwd, env }) {
    const { stdout, stderr, code } = await startProcess(command, args, { cwd, env, input: "" }).done;
    expect(code, stderr).toBe(0);
    return JSON.parse(stdout);
  }
  const direct = (args, more) => directCommand(command(args, more), box.host);
  return {
    ...box,
    direct,
    byNpx: (args = ["-y", SPEC, "x"], more) => factsOf(command(args, more)),
    directly: async (args = ["-y", SPEC, "x"], more) => factsOf(await direct(args, more)),
    async call() {
      const { child, done } = box.start(["call", "tiny", "facts"], { input: "" });
      const { stdout, stderr, code } = await done;
      expect(code, stderr).toBe(0);
      const facts = JSON.parse(stdout);
      return { ...facts, stderr, isChild: facts.parent === child.pid };
    },
  };
}

test("commands at once install it once, and later ones start it with no wrapper and no registry", async () => {
  const registry = await registryWith("one", { postinstall: 'echo "$PWD" >> "$HOME/built"' });
  const box = userOf(registry);
  const first = await Promise.all([box.call(), box.call(), box.call()]);
  expect(box.read("~/built")).toBe(`${first[0].folder}\n`);
  expect(first.map(({ stderr }) => stderr).join()).toContain(`Installing ${SPEC} for "tiny"`);
  const { requests } = registry;
  expect(await box.call()).toMatchObject({ isChild: true, stderr: "" });
  expect(registry.requests).toBe(requests);
  expect((await box.byNpx()).folder).toBe(first[0].folder);
  expect(box.read("~/built")).toBe(`${first[0].folder}\n`);
});

test("the copy that npx has is started, with the arguments and variables that npx gives it", async () => {
  const registry = await registryWith("one", undefined, { bin: { other: "mark.cjs", tiny: "main.cjs" } });
  const box = userOf(registry);
  box.write("package.json", { name: "app", version: "2.0.0" });
  box.write(".npmrc", "node-options=--max-old-space-size=${HEAP}");
  const args = ["-y", SPEC, "a b", "$HOME", "--yes"];
  // These belong to the shell between, or to npm's own work.
  const seen = ({
    parent,
    env: { _, SHLVL, npm_lifecycle_script, npm_config_update_notifier, ...env },
    ...rest
  }) => ({ ...rest, env });
  for (const HEAP of ["200", "300"]) {
    const env = { ...box.env, HEAP };
    const expected = seen(await box.byNpx(args, { env }));
    const { requests } = registry;
    expect(seen(await box.directly(args, { env }))).toEqual(expected);
    expect(registry.requests).toBe(requests);
  }
});

test("whatever npx might do differently is left to it", async () => {
  const registry = await registryWith("one");
  const box = userOf(registry);
  for (const line of [NAME, `${NAME}@latest`, `${NAME}@^1.0.0`, `--no ${SPEC}`, `--cache=. ${SPEC}`])
    expect(await box.direct(line.split(" ")), line).toBeUndefined();
  const shim = box.write("~/bin/npx", '#!/bin/sh\nexec npx "$@"', { mode: 0o755 });
  expect(await box.direct([SPEC], { command: shim })).toBeUndefined();
  expect(await box.direct([SPEC], { env: { ...box.env, npm_config_yes: "false" } })).toBeUndefined();
  const env = { ...box.env, npm_config_prefix: box.path("~/global") };
  for (const folder of [".", `node_modules/${NAME}`, `~/global/lib/node_modules/${NAME}`]) {
    const manifest = box.write(`${folder}/package.json`, { name: NAME, version: "1.0.0" });
    expect(await box.direct([SPEC], { env }), folder).toBeUndefined();
    rmSync(manifest);
  }
  expect(registry.requests).toBe(0);
  box.write(`node_modules/${NAME}/package.json`, { name: NAME, version: "0.9.0" });
  expect((await box.directly(["-p", SPEC, "tiny", "x"], { env })).mark).toBe("one");
});

test.each(["directly", "byNpx"])(
  "a project's registry supplies no other project, after a start %s",
  async (way) => {
    const [usual, corp] = await Promise.all([registryWith("usual"), registryWith("corp")]);
    const box = userOf(usual);
    box.write("../corp/package.json", {});
    const inCorp = { cwd: dirname(box.write("../corp/.npmrc", `@mcpyard-test:registry=${corp.url}`)) };
    expect((await box[way](undefined, inCorp)).mark).toBe("corp");
    expect((await box.call()).mark).toBe("usual");
    expect((await box.directly(undefined, inCorp)).mark).toBe("corp");
    box.write("../corp/.npmrc", "");
    expect((await box.directly(undefined, inCorp)).mark).toBe("usual");
  },
);

test("an install that was killed is done again, and a slow one does not count against the start", async () => {
  const wait = 'touch "$HOME/began"; until [ -e "$HOME/go" ]; do sleep 0.1; done; echo whole > built';
  const box = userOf(await registryWith("one", { postinstall: wait }));
  const { child, done } = box.start(["call", "tiny", "facts"]);
  await vi.waitUntil(() => box.exists("~/began"), 30_000);
  child.kill("SIGKILL");
  await done;
  const phases = [];
  function onInstall({ server, phase }) {
    phases.push(`${server} ${phase}`);
    if (phase === "running") box.write("~/go", "");
  }
  const yard = await openYard({ ...box.host, startTimeoutMs: 4_500, onInstall });
  onTestFinished(() => yard.close());
  const { content } = await yard.connection("tiny").callTool("facts");
  expect(readFileSync(join(JSON.parse(content[0].text).folder, "built"), "utf8")).toBe("whole\n");
  expect([...new Set(phases)]).toEqual(["tiny started", "tiny running", "tiny finished"]);
});

test("a damaged copy is repaired, and the data beside its code is kept", async () => {
  const padding = Object.fromEntries(Array.from({ length: 300 }, (_, n) => [`lib/${n}.js`, "0"]));
  const box = userOf(await registryWith("one", undefined, { files: padding }));
  const { folder } = await box.call();
  const data = box.write(join(folder, "notes/data.jsonl"), "kept");
  const answers = box.path("~/.cache/mcpyard/answers");
  for (const name of readdirSync(answers)) box.write(join(answers, name), { view: {} });
  box.write(join(folder, "../../../.receipt.json"), { files: [1] });
  expect((await box.call()).isChild).toBe(true);
  rmSync(join(folder, "../../.bin"), { recursive: true });
  expect((await box.call()).isChild).toBe(true);
  // As a repair leaves it when it is killed at its very end.
  box.write(join(`${join(folder, "../../..")}.old`, "node_modules", NAME, "notes/data.jsonl"), "stale");
  // Too far down the list to be looked at before it has failed.
  box.write(join(folder, "mark.cjs"), "module.exports = (");
  expect((await box.run(["call", "tiny", "facts"])).code).toBe(1);
  expect((await box.call()).mark).toBe("one");
  expect(box.read(data)).toBe("kept");
});

test("data beside the code follows an entry from no version to its exact one", async () => {
  const box = userOf(await registryWith("one"));
  const unpinned = await box.byNpx(["-y", NAME, "x"]);
  box.write(join(unpinned.folder, "notes/data.jsonl"), "kept");
  const { folder } = await box.call();
  expect(folder).not.toBe(unpinned.folder);
  expect(box.read(join(folder, "notes/data.jsonl"))).toBe("kept");
});

test("the store drops what has gone unused the longest, and a missing version gives npm's own words", async () => {
  const [usual, corp] = await Promise.all([registryWith("usual"), registryWith("corp")]);
  const box = userOf(usual);
  await box.directly(["-y", `--registry=${corp.url}`, SPEC, "x"]);
  const store = box.path("~/.cache/mcpyard/programs");
  for (let age = 0; age < 120; age++) {
    mkdirSync(join(store, `old-${age}`), { recursive: true });
    utimesSync(join(store, `old-${age}`), 1_000 - age, 1_000 - age);
  }
  expect((await box.directly()).folder).toContain(store);
  expect(readdirSync(store)).toHaveLength(100);
  expect(readdirSync(store)).toEqual(expect.arrayContaining(["old-0", "old-98"]));
  await box.run(["add", "none", "--", "npx", "-y", `${NAME}@9.0.0`]);
  expect((await box.run(["call", "none", "facts"])).stderr).toContain("No matching version");
});

test("the published memory server keeps its graph when it is started directly, and when it is confined", async () => {
  const box = sandbox();
  const env = networkEnv();
  const entry = (...flags) => ({
    command: "npx",
    args: ["-y", ...flags, "@modelcontextprotocol/server-memory@2026.8.31"],
  });
  box.write(box.userConfig, { mcpServers: { direct: entry(), wrapped: entry("--no-fund") } });
  const entities = [{ name: "kept", entityType: "note", observations: [] }];
  const made = await box.run(["call", "direct", "create_entities", JSON.stringify({ entities })], { env });
  expect(made.stderr).toContain("Installed @modelcontextprotocol/server-memory");
  const graphOf = async (name) => (await box.run(["call", name, "read_graph"], { env })).stdout;
  expect(await graphOf("wrapped")).toContain("kept");
  box.write(".mcp.json", { mcpServers: { theirs: entry() } });
  await box.run(["approve", "theirs", "--yes", "--sandbox"]);
  await box.run(["sandbox", "direct"]);
  expect(await graphOf("direct")).toContain("kept");
  expect(JSON.parse(await graphOf("theirs")).entities).toEqual([]);
});
