// What rules, the log and the sandbox cost, and how fast a full log is shown.
import assert from "node:assert/strict";
import { AuditLog } from "@mcpyard/audit";
import { openYard } from "@mcpyard/client";
import { createSandbox } from "@mcpyard/testing/sandbox";
import { onStdio, startOnHttp } from "@mcpyard/testing/serving";
import { stub, textOf } from "@mcpyard/testing/upstreams";
import { load } from "../lib/http-load.mjs";
import { median, report, timeSideBySide } from "../lib/measure.mjs";
import { connectStdio } from "../lib/stdio-client.mjs";

const boxes = [];
const echo = { text: "there and back" };

function boxWith(settings) {
  const box = createSandbox();
  boxes.push(box);
  box.write(box.userConfig, { mcpServers: { s: stub() }, ...settings });
  return box;
}

/** Half are patterns. The last depends on annotations, so that each call needs the tool's listing. */
function rules(count) {
  const keys = Array.from({ length: count - 1 }, (_, n) => (n % 2 ? `tool_${n}` : `*_${n}_*`));
  return { s: { tools: { ...Object.fromEntries(keys.map((key) => [key, "deny"])), "@writes": "allow" } } };
}

const SETUPS = {
  "no rules, no log": { log: { enabled: false } },
  "10 rules and the log": { policy: rules(10) },
  "1,000 rules and the log": { policy: rules(1_000) },
};

/** Each round's rates are compared with each other, so that a slow minute does not count against one set-up. */
async function compare(work, rateOf) {
  const rounds = [];
  for (let round = 0; round < 10; round++) {
    const rates = {};
    const order = round % 2 ? Object.keys(SETUPS) : Object.keys(SETUPS).reverse();
    for (const name of order) rates[name] = await rateOf[name]();
    if (round > 0) rounds.push(rates);
  }
  const [bare] = Object.keys(SETUPS);
  return Object.keys(SETUPS).map((name) => ({
    work,
    "set-up": name,
    "calls a second": median(rounds.map((rates) => rates[name])),
    "cost, %": median(rounds.map((rates) => 100 * (1 - rates[name] / rates[bare]))),
  }));
}

async function relayed() {
  const [overHttp, oneByOne, gateways] = [{}, {}, []];
  const params = { name: "s__echo", arguments: echo };
  for (const [name, settings] of Object.entries(SETUPS)) {
    const box = boxWith(settings);
    const { url } = await startOnHttp(box, ["gateway", "--no-auth"]);
    overHttp[name] = async () =>
      (await load(url, { era: "legacy", calls: [{ params }], expect: echo.text })).perSecond;
    const gateway = await connectStdio(onStdio(box, ["gateway"]));
    gateways.push(gateway);
    oneByOne[name] = async () => {
      const start = performance.now();
      for (let call = 0; call < 4_000; call++)
        assert.equal(textOf(await gateway.request("tools/call", params)), echo.text);
      return 4_000_000 / (performance.now() - start);
    };
  }
  const rows = [
    ...(await compare("HTTP, many at once", overHttp)),
    ...(await compare("stdio, one at a time", oneByOne)),
  ];
  await Promise.all(gateways.map((gateway) => gateway.close()));
  return rows;
}

async function starts() {
  const setups = {
    bare: {},
    confined: { s: { sandbox: {} } },
    "confined, with a host": { s: { sandbox: { net: ["api.example.com"] } } },
  };
  const [inLibrary, byCommand] = [{}, {}];
  for (const [name, policy] of Object.entries(setups)) {
    const box = boxWith({ policy });
    inLibrary[name] = async () => {
      const yard = await openYard(box.host);
      assert.equal(textOf(await yard.connection("s").callTool("echo", echo)), echo.text);
      void yard.close();
    };
    byCommand[name] = async () =>
      assert.equal((await box.run(["call", "s", "echo", "text=hi"])).stdout, "hi");
  }
  return [
    { "ms to the first answer": "openYard", ...(await timeSideBySide(inLibrary)) },
    { "ms to the first answer": "mcpyard call", ...(await timeSideBySide(byCommand)) },
  ];
}

async function fullLog() {
  const box = boxWith({});
  const log = new AuditLog(box.host);
  const call = {
    event: "call",
    server: "s",
    tool: "echo",
    caller: "claude-code",
    via: "gateway",
    project: box.cwd,
  };
  const sizes = { outcome: "ok", ms: 3, requestBytes: 25, resultBytes: 53, argumentNames: ["text"] };
  for (let count = 0; count < 400_000; count++)
    await log.write({ time: new Date().toISOString(), ...call, ...sizes });
  const showing =
    (lines, ...args) =>
    async () =>
      assert.equal((await box.run(["logs", ...args])).stdout.split("\n").length - 1, lines);
  return [
    await timeSideBySide({
      logs: showing(51),
      "logs --json -n 1000": showing(1_000, "--json", "-n", "1000"),
      "logs of a server with no record": showing(0, "other"),
    }),
  ];
}

try {
  report("Relaying with rules and the log", await relayed());
  report("Starting a minimal server", await starts());
  report("Milliseconds to show the end of a full log", await fullLog());
} finally {
  await Promise.all(boxes.map((box) => box.dispose()));
}
