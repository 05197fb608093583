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

try {
  report("Relaying with rules and the log", await relayed());
} finally {
  await Promise.all(boxes.map((box) => box.dispose()));
}
