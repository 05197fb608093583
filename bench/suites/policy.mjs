// What rules and the log cost a relay.

import assert from "node:assert/strict";
import { createSandbox } from "@mcpyard/testing/sandbox";
import { onStdio, startOnHttp } from "@mcpyard/testing/serving";
import { stub, textOf } from "@mcpyard/testing/upstreams";
import { load } from "../lib/http-load.mjs";
import { median, report } from "../lib/measure.mjs";
import { rules } from "../lib/relays.mjs";
import { connectStdio } from "../lib/stdio-client.mjs";

const boxes = [];
const onStdioNow = [];
const echo = { text: "there and back" };

function boxWith(settings) {
  const box = createSandbox();
  boxes.push(box);
  box.write(box.userConfig, { mcpServers: { s: stub() }, ...settings });
  return box;
}

const SETUPS = {
  "no rules, no log": { log: { enabled: false } },
  "10 rules and the log": { policy: { s: rules(10) } },
  "1,000 rules and the log": { policy: { s: rules(1_000) } },
};

const params = { name: "s__echo", arguments: echo };

/** Each starts a gateway, and gives a function that measures it, in calls a second. */
const WORK = {
  async "HTTP, many at once"(box) {
    const { url } = await startOnHttp(box, ["gateway", "--no-auth"]);
    return async () =>
      (await load(url, { era: "legacy", calls: [{ params }], expect: echo.text, seconds: 1 })).perSecond;
  },
  async "stdio, one at a time"(box) {
    const gateway = await connectStdio(onStdio(box, ["gateway"]));
    onStdioNow.push(gateway);
    return async () => {
      const start = performance.now();
      for (let call = 0; call < 2_000; call++)
        assert.equal(textOf(await gateway.request("tools/call", params)), echo.text);
      return 2_000_000 / (performance.now() - start);
    };
  },
};

/** The rates of new processes, in turns. Two that run the same code can differ by a tenth for life. */
async function roundsOf(start) {
  const rateOf = {};
  const rounds = [];
  try {
    for (const [name, settings] of Object.entries(SETUPS)) rateOf[name] = await start(boxWith(settings));
    for (let round = 0; round < 7; round++) {
      const rates = {};
      const order = round % 2 ? Object.keys(SETUPS) : Object.keys(SETUPS).reverse();
      for (const name of order) rates[name] = await rateOf[name]();
      if (round > 2) rounds.push(rates);
    }
    return rounds;
  } finally {
    await Promise.all(onStdioNow.splice(0).map((gateway) => gateway.close()));
    await Promise.all(boxes.splice(0).map((box) => box.dispose()));
  }
}

const rows = [];
const [bare] = Object.keys(SETUPS);
for (const [work, start] of Object.entries(WORK)) {
  const rounds = [];
  for (let life = 0; life < 8; life++) rounds.push(...(await roundsOf(start)));
  // Each round's rates are compared with each other, so that a slow minute does not count against one set-up.
  for (const name of Object.keys(SETUPS))
    rows.push({
      work,
      "set-up": name,
      "calls a second": median(rounds.map((rates) => rates[name])),
      "cost, %": median(rounds.map((rates) => 100 * (1 - rates[name] / rates[bare]))),
    });
}
report("Relaying with rules and the log", rows);
