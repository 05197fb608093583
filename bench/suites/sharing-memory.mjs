// The memory of five agent sessions on ten shared servers, beside the same sessions without sharing.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { listShared } from "@mcpyard/client/sharing";
import { descendantsOf } from "@mcpyard/core/process";
import { networkEnv } from "@mcpyard/testing/install-tools";
import { createSandbox } from "@mcpyard/testing/sandbox";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { getDefaultEnvironment, StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { report } from "../lib/measure.mjs";
import { expectOutput } from "../lib/relays.mjs";

/** V8 gives back what a start has needed after eight quiet seconds, in every process of each way alike. */
const SETTLE_MS = 10_000;
const [SESSIONS, SERVERS] = [5, 10];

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
  async function open(name) {
    const { url, headers, command, args, env: own } = entries[name];
    const client = new Client({ name: "bench", version: "1" });
    const [call, expected] = CALLS[name.split("-")[0]];
    const use = async () => assert.match((await client.callTool(call)).content[0].text, expected);
    clients.push({ client, use });
    await client.connect(
      url
        ? new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } })
        : new StdioClientTransport({ command, args, cwd, env: { ...env, ...own }, stderr: "ignore" }),
    );
    await client.listTools();
    await use();
  }
  const names = Object.keys(entries).filter((name) => name.split("-")[0] in CALLS);
  assert.equal(names.length, SERVERS);
  // Two at a time, and of two packages, since `npx` cannot download one package twice at once.
  for (let index = 0; index < SERVERS; index += 2) await Promise.all(names.slice(index, index + 2).map(open));
}

const megabytesOf = (pid) =>
  Number(/^Pss: +(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, "utf8"))?.[1] ?? 0) / 1024;

/** The memory of all that the sessions need, apart from the agents. `entriesFor` starts one session. */
async function memoryOf(box, env, entriesFor, sharedCount) {
  const clients = [];
  try {
    for (let session = 0; session < SESSIONS; session++)
      await useAll(await entriesFor(), { ...box, env }, clients);
    await sleep(SETTLE_MS);
    for (const { use } of clients) await use();
    const shared = await listShared(box.host);
    assert.deepEqual(
      shared.map(({ callers }) => callers),
      Array(sharedCount).fill(SESSIONS),
    );
    const keepers = shared.slice(0, 1).map(({ keeperPid }) => keeperPid);
    const pids = [...keepers, ...[process.pid, ...keepers].flatMap((pid) => descendantsOf(pid))];
    return { processes: pids.length, MB: pids.reduce((sum, pid) => sum + megabytesOf(pid), 0) };
  } finally {
    await Promise.all(clients.map(({ client }) => client.close()));
  }
}

async function memory(box) {
  const env = { ...getDefaultEnvironment(), ...box.env, ...networkEnv(), npm_config_prefer_offline: "true" };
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

const box = createSandbox();
try {
  if (process.platform === "linux") await memory(box);
} finally {
  await box.run(["stop"]);
  await box.dispose();
}
