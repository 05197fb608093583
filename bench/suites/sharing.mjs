// Shared servers: a `call` beside mcporter's keep-alive daemon, and the memory of five agent sessions beside direct.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { listShared } from "@mcpyard/client/sharing";
import { descendantsOf } from "@mcpyard/core/process";
import { networkEnv } from "@mcpyard/testing/install-tools";
import { createSandbox, startProcess } from "@mcpyard/testing/sandbox";
import { everything } from "@mcpyard/testing/upstreams";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { getDefaultEnvironment, StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { report, timeSideBySide } from "../lib/measure.mjs";
import { configure, expectOutput, startPeer } from "../lib/relays.mjs";

const [SESSIONS, SERVERS] = [5, 10];

async function inBox(work) {
  const box = createSandbox();
  try {
    return await work(box);
  } finally {
    await box.run(["stop"]);
    await box.dispose();
  }
}

async function besideMcporter(box) {
  configure(box, { s: everything() }, { lifecycle: "keep-alive" });
  await expectOutput(box.run(["share", "s"]), /^Shared/);
  const daemon = startPeer(box, "mcporter", ["daemon", "start", "--foreground"]);
  try {
    const sockets = box.path("~/.mcporter/daemon");
    while (!box.exists(sockets) || !readdirSync(sockets).some((name) => name.endsWith(".json"))) {
      assert.equal(daemon.child.exitCode, null, daemon.output.stderr);
      await sleep(20);
    }
    const times = await timeSideBySide({
      mcpyard: () => expectOutput(box.run(["call", "s", "echo", "message=hi"]), /^Echo: hi$/m),
      mcporter: () =>
        expectOutput(startPeer(box, "mcporter", ["call", "s.echo", "message=hi"]).done, /^Echo: hi$/m),
      "bare node": () => startProcess(process.execPath, [box.write("empty.cjs", "")], { env: box.env }).done,
    });
    assert.equal(descendantsOf(daemon.child.pid).length, 1);
    report("Milliseconds to call a server-everything that keeps running", [
      { ...times, "× faster": times.mcporter / times.mcpyard },
    ]);
  } finally {
    daemon.child.kill();
    await daemon.done;
  }
}

const CALLS = {
  everything: [{ name: "echo", arguments: { message: "hi" } }, /Echo: hi/],
  filesystem: [{ name: "list_allowed_directories", arguments: {} }, /project/],
};

function npxEntries(box) {
  const entries = Array.from({ length: SERVERS }, (_, index) => {
    const [kind, ...args] = index % 2 ? ["filesystem", box.cwd] : ["everything"];
    return [
      `${kind}-${index}`,
      { command: "npx", args: ["-y", `@modelcontextprotocol/server-${kind}@2026.8.31`, ...args] },
    ];
  });
  return Object.fromEntries(entries);
}

/** Does as an agent does with these entries: it connects to each, lists its tools and calls one. */
async function useAll(entries, { cwd, env }, clients) {
  async function use(name) {
    const { url, headers, command, args, env: own } = entries[name];
    const client = new Client({ name: "bench", version: "1" });
    clients.push(client);
    await client.connect(
      url
        ? new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } })
        : new StdioClientTransport({ command, args, cwd, env: { ...env, ...own }, stderr: "ignore" }),
    );
    await client.listTools();
    const [call, expected] = CALLS[name.split("-")[0]];
    assert.match((await client.callTool(call)).content[0].text, expected);
  }
  const names = Object.keys(entries).filter((name) => name.split("-")[0] in CALLS);
  assert.equal(names.length, SERVERS);
  // Two at a time, and of two packages, since `npx` cannot download one package twice at once.
  for (let index = 0; index < SERVERS; index += 2) await Promise.all(names.slice(index, index + 2).map(use));
}

const megabytesOf = (pid) =>
  Number(/^Pss: +(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, "utf8"))?.[1] ?? 0) / 1024;

/** The memory of all that the sessions need, apart from the agents. `entriesFor` starts one session. */
async function memoryOf(box, env, entriesFor, sharedCount) {
  const clients = [];
  try {
    for (let session = 0; session < SESSIONS; session++)
      await useAll(await entriesFor(), { ...box, env }, clients);
    await sleep(1_000);
    const shared = await listShared(box.host);
    assert.deepEqual(
      shared.map(({ callers }) => callers),
      Array(sharedCount).fill(SESSIONS),
    );
    const keepers = shared.slice(0, 1).map(({ keeperPid }) => keeperPid);
    const pids = [...keepers, ...[process.pid, ...keepers].flatMap((pid) => descendantsOf(pid))];
    return { processes: pids.length, MB: pids.reduce((sum, pid) => sum + megabytesOf(pid), 0) };
  } finally {
    await Promise.all(clients.map((client) => client.close()));
  }
}

async function memory(box) {
  const env = { ...getDefaultEnvironment(), ...box.env, ...networkEnv() };
  const mcpServers = npxEntries(box);
  const direct = await memoryOf(box, env, () => mcpServers, 0);

  box.write("~/.claude.json", { mcpServers });
  await expectOutput(box.run(["migrate", "claude", "-y"], { env }), /./);
  for (const name of Object.keys(mcpServers)) await expectOutput(box.run(["share", name]), /^Shared/);
  const bridges = JSON.parse(box.read("~/.claude.json")).mcpServers;
  const migrated = await memoryOf(box, env, () => bridges, SERVERS);

  // In the agent's place: it prints the servers that it was given, and waits.
  const agent = box.write("~/agent", '#!/bin/sh\ncat "${1#--mcp-config=}"; read -r line\n', { mode: 0o755 });
  const profiles = [{ id: "p", provider: "claude-code", command: agent }];
  box.write(box.userConfig, { ...JSON.parse(box.read(box.userConfig)), profiles });
  async function launch() {
    const { child, output } = box.start(["run", "p"], { env });
    await once(child.stdout, "data");
    return JSON.parse(output.stdout).mcpServers;
  }
  const run = await memoryOf(box, env, launch, SERVERS);

  const row = (way, figures) => ({ way, ...figures, "of direct": figures.MB / direct.MB });
  report(`Proportional memory of ${SESSIONS} sessions on ${SERVERS} npx servers, all in use`, [
    row("direct", direct),
    row("shared, under run", run),
    row("shared, after migrate", migrated),
  ]);
}

await inBox(besideMcporter);
if (process.platform === "linux") await inBox(memory);
