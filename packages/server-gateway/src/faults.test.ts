import { readdirSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { isRunning, sandbox } from "@mcpyard/testing";
import { gatewayOf, relayedTools } from "@mcpyard/testing/gateways";
import { CLIENT_KINDS, connectClient } from "@mcpyard/testing/mcp-clients";
import { pidsIn, stub, textOf } from "@mcpyard/testing/upstreams";
import { mockHttp, toolNamed } from "@mcpyard/testing/yards";
import fc from "fast-check";
import { expect, test } from "vitest";

setFlagsFromString("--expose-gc");
const collectGarbage = runInNewContext("gc");

const KINDS = [
  "server/discover",
  "initialize",
  "notifications/initialized",
  "GET",
  "tools/list",
  "tools/call",
];
const FAULTS = {
  refused: (response) => response.writeHead(503).end(),
  dropped: (response) => response.destroy(),
  stalled: () => true,
};
const ROUNDS = 3;
/** One server for each kind of request and each fault, so that every pair is tried in every round. */
const PAIRS = KINDS.flatMap((kind) => Object.keys(FAULTS).map((fault) => ({ kind, fault })));
const SEED = Number(process.env.SOAK_SEED ?? 14);
const ACTIONS = ["redeploy", "redeploy", "cut", "kill", "blank", "break", "rewrite", "call", "call"];

test("within ten seconds of the last fault all is well, no call ran twice, and no state was lost unannounced", async () => {
  const [box, ran] = [sandbox(), []];
  const remotes = await Promise.all(PAIRS.map(() => mockHttp()));
  const pids = box.path("pids");
  const mcpServers = Object.fromEntries([
    ...remotes.map((mock, index) => [`r${index}`, { ...mock.entry, timeout: 1_000 }]),
    ...Array.from({ length: ROUNDS }, (_, round) => [`local${round}`, stub({ pids })]),
  ]);
  for (const mock of remotes)
    mock.methods["tools/call"] = ({ arguments: { id } }) => ({
      content: [{ type: "text", text: `${ran.push(id)}` }],
    });
  const gateway = await gatewayOf(box, mcpServers);
  const clients = await Promise.all(CLIENT_KINDS.slice(0, 2).map((kind) => connectClient(kind, gateway)));
  const attempt = (client, tool) =>
    client.call(tool, { id: crypto.randomUUID() }).catch(() => ({ isError: true }));
  const redeploy = (mock) => {
    mock.sessions.clear();
    for (const stream of mock.streams) stream.destroy();
  };

  /** A client that gets another process's answer must have had a failure since its last one. */
  const lastPid = new Map();
  async function askPid(client, server) {
    const [key, result] = [`${clients.indexOf(client)} ${server}`, await attempt(client, `${server}__pid`)];
    if (result.isError) return void lastPid.delete(key);
    expect(textOf(result)).toBe(lastPid.get(key) ?? textOf(result));
    lastPid.set(key, textOf(result));
    return Number(textOf(result));
  }

  async function whatIsWrong() {
    const listed = await relayedTools(clients[0]);
    const wanted = remotes.flatMap((mock, index) => mock.tools.map(({ name }) => `r${index}__${name}`));
    const stale = remotes.flatMap((mock, index) => {
      const own = listed.filter((name) => name.startsWith(`r${index}__`));
      return `${own}` === `${mock.tools.map(({ name }) => `r${index}__${name}`)}` ? [] : PAIRS[index];
    });
    // Calls come later, since a call would itself put a list right.
    if (stale.length > 0) return stale;
    const locals = Object.keys(mcpServers).filter((name) => name.startsWith("local"));
    const answers = await Promise.all(wanted.map((tool) => attempt(clients[1], tool)));
    const running = await Promise.all(
      clients.flatMap((client) => locals.map((name) => askPid(client, name))),
    );
    return [...answers.filter(({ isError }) => isError), ...running.filter((pid) => !pid)];
  }

  const measures = [];
  for (let round = 0; round < ROUNDS; round++) {
    const [calls, local] = [[], `local${round}`];
    let kills = 0;
    remotes.forEach((mock, index) => {
      const { kind, fault } = PAIRS[index];
      mock.intercept = (_, response, { method }) => method === kind && FAULTS[fault](response);
    });
    const steps = fc.sample(fc.tuple(fc.constantFrom(...ACTIONS), fc.nat(remotes.length - 1)), {
      seed: SEED + round,
      numRuns: 60,
    });
    for (const mock of remotes) redeploy(mock);
    for (const [step, [action, index]] of steps.entries()) {
      const [mock, client] = [remotes[index], clients[step % 2]];
      if (action === "redeploy") redeploy(mock);
      if (action === "cut") for (const stream of mock.streams) stream.destroy();
      if (action === "call") calls.push(attempt(client, `r${index}__echo`));
      // A fifth crash in a minute would leave it down on purpose.
      const pid = action === "kill" && kills < 4 && (await askPid(client, local));
      if (pid && isRunning(pid) && ++kills) process.kill(pid, "SIGKILL");
      if (action === "blank" || action === "break")
        box.write(box.userConfig, action === "blank" ? "" : '{"mcpServers": {');
      if (action === "rewrite") box.write(box.userConfig, { mcpServers });
      await sleep(15);
    }
    for (const mock of remotes) {
      mock.tools = [toolNamed("echo"), toolNamed(`new${round}`)];
      mock.announce();
    }
    await sleep(300);
    box.write(box.userConfig, { mcpServers });
    for (const mock of remotes) mock.intercept = undefined;

    await expect.poll(whatIsWrong, { timeout: 10_000, interval: 250 }).toEqual([]);
    await Promise.all(calls);
    for (const mock of remotes) mock.requests.length = 0;
    collectGarbage();
    measures.push({ heap: process.memoryUsage().heapUsed, descriptors: readdirSync("/dev/fd").length });
  }

  expect(ran.length).toBeGreaterThan(remotes.length * ROUNDS);
  expect(new Set(ran).size).toBe(ran.length);
  expect(pidsIn(pids).length).toBeGreaterThan(ROUNDS);
  expect(pidsIn(pids).filter(isRunning)).toHaveLength(ROUNDS);
  // Idle sockets come and go, and both of their ends are in this process.
  expect(measures.at(-1).descriptors).toBeLessThan(measures[0].descriptors + 4 * remotes.length);
  expect(measures.at(-1).heap).toBeLessThan(measures[0].heap + 10e6);
  if (process.env.SOAK_SEED) console.log(measures);
}, 120_000);
