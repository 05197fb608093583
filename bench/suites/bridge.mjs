// A bridge on stdio, as an agent uses it, with rules and the log on: beside two peers, and beside no bridge.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { createSandbox } from "@mcpyard/testing/sandbox";
import { onStdio } from "@mcpyard/testing/serving";
import { stub, textOf } from "@mcpyard/testing/upstreams";
import { median, report } from "../lib/measure.mjs";
import { peerOnStdio, rules } from "../lib/relays.mjs";
import { connectStdio } from "../lib/stdio-client.mjs";

const box = createSandbox();
const script = (name) => fileURLToPath(new URL(`../lib/${name}.mjs`, import.meta.url));
const server = spawn(process.execPath, [script("echo-http")]);
const origin = `${(await once(server.stdout, "data"))[0]}`.trim();
const params = { name: "echo", arguments: { text: "there and back" } };

async function callsPerSecond({ request }, atOnce, ms) {
  const start = performance.now();
  let calls = 0;
  async function keepCalling() {
    for (; performance.now() - start < ms; calls++)
      assert.equal(textOf(await request("tools/call", params)), params.arguments.text);
  }
  await Promise.all(Array.from({ length: atOnce }, keepCalling));
  return (1000 * calls) / (performance.now() - start);
}

/** Each round's rates are compared with each other, so that a slow second counts against nobody. */
async function compare(work, programs, atOnce) {
  const clients = {};
  for (const [name, program] of Object.entries(programs)) clients[name] = await connectStdio(program);
  const rounds = [];
  for (let round = 0; round < 12; round++) {
    const rates = {};
    for (const [name, client] of Object.entries(clients))
      rates[name] = await callsPerSecond(client, atOnce, round === 0 ? 4_000 : 250);
    if (round > 0) rounds.push(rates);
  }
  for (const { child } of Object.values(clients)) child.kill();
  const middles = Object.keys(programs).map((name) => [name, median(rounds.map((rates) => rates[name]))]);
  const ratios = rounds.map(({ mcpyard, ...others }) => mcpyard / Math.max(...Object.values(others)));
  return { work, ...Object.fromEntries(middles), "× the best": median(ratios) };
}

const bridgeTo = (name) => onStdio(box, ["gateway", "--only", name, "--no-prefix"]);
const toHttp = (path) => ({
  mcpyard: bridgeTo(path),
  supergateway: peerOnStdio(box, "supergateway", [
    "--streamableHttp",
    `${origin}/${path}`,
    "--logLevel",
    "none",
  ]),
  "mcp-remote": peerOnStdio(box, "mcp-remote", [`${origin}/${path}`, "--silent"]),
});
const direct = { ...stub(), env: box.env };
const bareRelay = { ...direct, args: [script("bare-relay"), direct.command, ...direct.args] };

try {
  const mcpServers = { json: { url: `${origin}/json` }, stream: { url: `${origin}/stream` }, local: stub() };
  box.write(box.userConfig, { mcpServers, policy: { "*": rules(10) } });
  report("Calls a second through a bridge", [
    await compare("to HTTP, one at a time", toHttp("json"), 1),
    await compare("to HTTP, 32 at a time", toHttp("json"), 32),
    await compare("to HTTP that answers in SSE, one at a time", toHttp("stream"), 1),
    await compare(
      "to stdio, one at a time",
      { mcpyard: bridgeTo("local"), direct, "bare relay": bareRelay },
      1,
    ),
  ]);
} finally {
  server.kill();
  await box.dispose();
}
