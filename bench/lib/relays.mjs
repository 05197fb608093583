// The programs that the client and the gateway are compared with.
import assert from "node:assert";
import { join } from "node:path";
import { installTools } from "@mcpyard/testing/install-tools";
import { startProcess } from "@mcpyard/testing/sandbox";
import { FORCE_LOOPBACK } from "@mcpyard/testing/upstreams";

const PEERS = { mcporter: "0.12.3", supergateway: "4.0.0", "mcp-proxy": "6.11.8", "mcp-remote": "0.18.3" };

const programOf = (name) => join(installTools("relays", PEERS), "node_modules/.bin", name);

/** How to start a peer that speaks on stdio. */
export function peerOnStdio({ cwd, env }, name, args) {
  return {
    command: process.execPath,
    args: [...FORCE_LOOPBACK, programOf(name), ...args],
    cwd,
    env,
    stderr: "ignore",
  };
}

/** Starts a peer in the box. One that listens is kept to loopback. */
export function startPeer(box, name, args, { listens = false } = {}) {
  const options = { cwd: box.cwd, env: box.env };
  return startProcess(
    process.execPath,
    [...(listens ? FORCE_LOOPBACK : []), programOf(name), ...args],
    options,
  );
}

/** Gives the same servers to mcpyard and to mcporter. `more` adds to each of mcporter's entries. */
export function configure(box, mcpServers, more) {
  box.write(box.userConfig, { mcpServers });
  const theirs = Object.entries(mcpServers).map(([name, entry]) => [name, { ...entry, ...more }]);
  box.write("config/mcporter.json", { mcpServers: Object.fromEntries(theirs), imports: [] });
}

/** `{ s0: entry, s1: entry, … }`. */
export function copies(count, entry) {
  return Object.fromEntries(Array.from({ length: count }, (_, index) => [`s${index}`, entry]));
}

/** Waits for a process, and checks that it succeeded and what it printed. */
export async function expectOutput(done, expected) {
  const { stdout, stderr, code } = await done;
  assert(code === 0 && expected.test(stdout), `${stdout.slice(0, 500)}\n${stderr}`);
}

/** A server's policy. Half are patterns. The last depends on annotations, so that each call needs the tool's listing. */
export function rules(count) {
  const keys = Array.from({ length: count - 1 }, (_, n) => (n % 2 ? `tool_${n}` : `*_${n}_*`));
  return { tools: { ...Object.fromEntries(keys.map((key) => [key, "deny"])), "@writes": "allow" } };
}
