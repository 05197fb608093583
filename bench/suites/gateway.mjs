// Calls relayed from HTTP to a stdio server beside three peers, and the gateway's start and memory.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { shellQuote } from "@mcpyard/core";
import { messagesIn, post } from "@mcpyard/testing/mcp-requests";
import { createSandbox } from "@mcpyard/testing/sandbox";
import { announcedUrl, onStdio, startOnHttp } from "@mcpyard/testing/serving";
import { everything, stub, textOf } from "@mcpyard/testing/upstreams";
import { load, openSession, residentMb } from "../lib/http-load.mjs";
import { median, report, timeSideBySide } from "../lib/measure.mjs";
import { configure, copies, startPeer } from "../lib/relays.mjs";
import { connectStdio } from "../lib/stdio-client.mjs";

const box = createSandbox();
/** Apart, or the gateway on HTTP would follow the config and start these servers too. */
const startBox = createSandbox();
const peers = [];

async function startRelays() {
  const entry = stub();
  const words = [entry.command, ...entry.args];
  configure(box, { s: entry }, { lifecycle: "keep-alive" });
  async function peer(name, args, prefix = "") {
    peers.push(startPeer(box, name, args, { listens: true }));
    return { url: await announcedUrl(peers.at(-1)), prefix };
  }
  // In the foreground, so that it ends with the benchmark.
  peers.push(startPeer(box, "mcporter", ["daemon", "start", "--foreground"]));
  const sockets = box.path("~/.mcporter/daemon");
  while (!existsSync(sockets) || !readdirSync(sockets).some((file) => file.endsWith(".json"))) {
    assert.equal(peers[0].child.exitCode, null, peers[0].output.stderr);
    await sleep(20);
  }
  const stateful = ["--outputTransport", "streamableHttp", "--stateful", "--logLevel", "none", "--port", "0"];
  return {
    mcpyard: { ...(await startOnHttp(box, ["gateway", "--no-auth"])), prefix: "s__" },
    "mcp-proxy": await peer("mcp-proxy", ["--port", "0", "--server", "stream", "--", ...words]),
    supergateway: await peer("supergateway", ["--stdio", words.map(shellQuote).join(" "), ...stateful]),
    "mcporter serve": await peer("mcporter", ["serve", "--http", "1"], "s__"),
  };
}

async function smallCalls(relays, era) {
  const rates = Object.fromEntries(Object.keys(relays).map((name) => [name, []]));
  for (let round = 0; round < 4; round++) {
    for (const [name, { url, prefix }] of Object.entries(relays)) {
      const calls = [{ params: { name: `${prefix}echo`, arguments: { text: "there and back" } } }];
      const { perSecond } = await load(url, { era, calls, expect: "there and back" });
      if (round > 0) rates[name].push(perSecond);
    }
  }
  const { mcpyard, ...others } = Object.fromEntries(
    Object.entries(rates).map(([name, all]) => [name, median(all)]),
  );
  return {
    work: `small calls a second, ${era}`,
    mcpyard,
    ...others,
    "× the best": mcpyard / Math.max(...Object.values(others)),
  };
}

async function largeCalls(relays, megabytes) {
  const bytes = megabytes * 1e6;
  const contenders = {};
  for (const [name, { url, prefix }] of Object.entries(relays)) {
    const headers = await openSession(url);
    const params = { name: `${prefix}big`, arguments: { bytes } };
    contenders[name] = async (id) => {
      const response = await fetch(url, post("legacy", "tools/call", params, { id: id + 2, headers }));
      assert.equal(textOf(messagesIn(await response.text()).at(-1).result).length, bytes);
    };
  }
  const { mcpyard, ...others } = await timeSideBySide(contenders, { rounds: 7 });
  return {
    work: `ms for a result of ${megabytes} MB`,
    mcpyard,
    ...others,
    "× the best": Math.min(...Object.values(others)) / mcpyard,
  };
}

/** Resident memory of a process and all below it. */
function treeMb(pid) {
  const children = readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").match(/\d+/g) ?? [];
  return children.reduce((sum, child) => sum + treeMb(child), residentMb(pid));
}

/** Starts a gateway, and waits until it lists every server. */
async function firstListing(count) {
  const start = performance.now();
  const gateway = await connectStdio(onStdio(startBox, ["gateway"]));
  for (;;) {
    const { tools } = await gateway.request("tools/list");
    const servers = new Set(tools.flatMap(({ name }) => /^(.+)__/.exec(name)?.[1] ?? []));
    if (servers.size === count) return { gateway, tools: tools.length, ms: performance.now() - start };
    await sleep(100);
  }
}

async function startAndMemory(label, count, entry, call) {
  configure(startBox, copies(count, entry));
  const cold = await firstListing(count);
  const allStarted = treeMb(cold.gateway.child.pid);
  await cold.gateway.close();
  const runs = [];
  for (let round = 0; round < 7; round++) {
    const { gateway, ms } = await firstListing(count);
    const listed = treeMb(gateway.child.pid);
    assert.match(textOf(await gateway.request("tools/call", call)), /hello/);
    runs.push({ ms, listed, inUse: treeMb(gateway.child.pid) });
    await gateway.close();
  }
  const middle = (key) => median(runs.map((run) => run[key]));
  return {
    servers: label,
    tools: cold.tools,
    "ms to tools/list, no cache": cold.ms,
    "ms, cached": middle("ms"),
    "MB, listed": middle("listed"),
    "MB, one in use": middle("inUse"),
    "MB, all started": allStarted,
    share: middle("inUse") / allStarted,
  };
}

try {
  const relays = await startRelays();
  const { mcpyard, "mcp-proxy": proxy } = relays;
  report("Calls relayed from HTTP to a stdio server", [
    await smallCalls(relays, "legacy"),
    await smallCalls({ mcpyard, "mcp-proxy": proxy }, "modern"),
    await largeCalls(relays, 5),
    await largeCalls(relays, 10),
  ]);
  report("A gateway on stdio, with all its processes", [
    await startAndMemory("10 × server-everything", 10, everything(), {
      name: "s3__echo",
      arguments: { message: "hello" },
    }),
    await startAndMemory("100 minimal", 100, stub({ tools: 50 }), {
      name: "s3__tool_1",
      arguments: { text: "hello" },
    }),
  ]);
} finally {
  for (const { child } of peers) child.kill("SIGTERM");
  await Promise.all([box.dispose(), startBox.dispose()]);
}
