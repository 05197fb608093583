// `list`, `tools` and `call`, beside mcporter and at scale, as whole processes and through the library.
import assert from "node:assert/strict";
import { openYard } from "@mcpyard/client";
import { createSandbox, startProcess } from "@mcpyard/testing/sandbox";
import { everything, stub, textOf } from "@mcpyard/testing/upstreams";
import { report, timeSideBySide } from "../lib/measure.mjs";
import { configure, copies, expectOutput, startPeer } from "../lib/relays.mjs";

const box = createSandbox();
const ours = (expected, ...args) => expectOutput(box.run(args), expected);
const mcporter = (expected, ...args) => expectOutput(startPeer(box, "mcporter", args).done, expected);

async function besideMcporter() {
  configure(box, copies(10, everything()));
  const listing = await timeSideBySide(
    {
      refreshed: () => ours(/^s9 +get-sum/m, "tools", "--refresh"),
      cached: () => ours(/^s9 +get-sum/m, "tools"),
      peer: () => mcporter(/10 healthy/, "list"),
    },
    { rounds: 5, warmUp: 1 },
  );
  const list = await timeSideBySide({
    mcpyard: () => ours(/^s9 +user/m, "list"),
    peer: () => mcporter(/^s9$/m, "config", "list"),
  });
  configure(box, { s: stub() });
  const call = await timeSideBySide({
    mcpyard: () => ours(/^hello$/, "call", "s", "echo", "text=hello"),
    peer: () => mcporter(/^hello$/m, "call", "s.echo", "text=hello"),
    node: () => startProcess(process.execPath, [box.write("empty.cjs", "")], { env: box.env }).done,
  });
  const row = (work, mcpyard, peer) => ({ work, mcpyard, mcporter: peer, "× faster": peer / mcpyard });
  report("Median milliseconds", [
    row("list, 10 servers", list.mcpyard, list.peer),
    row("tools, 10 × server-everything, cached", listing.cached, listing.peer),
    row("tools --refresh", listing.refreshed, listing.peer),
    row("call, one shot, minimal server", call.mcpyard, call.peer),
    { work: "bare node", mcpyard: call.node },
  ]);
}

async function withYard(work) {
  const yard = await openYard(box.host);
  await work(yard).finally(() => yard.close());
}

async function atScale(count) {
  configure(box, copies(count, stub({ tools: 10 })));
  const last = new RegExp(`^s${count - 1} +tool_9`, "m");
  const cold = await timeSideBySide(
    { "first tools": () => ours(last, "tools", "--refresh") },
    { rounds: 1, warmUp: 0 },
  );
  const warm = await timeSideBySide(
    {
      tools: () => ours(last, "tools"),
      call: () => ours(/^hi$/, "call", "s1", "tool_1", "text=hi"),
      "listTools()": () =>
        withYard(async (yard) => assert.equal((await yard.listTools()).length, count * 10)),
      "callTool()": () =>
        withYard(async (yard) =>
          assert.equal(textOf(await yard.callTool("mcp__s1__tool_1", { text: "hi" })), "hi"),
        ),
    },
    { rounds: 7 },
  );
  return { config: `${count} entries, ${count * 10} tools`, ...cold, ...warm };
}

async function largeResults() {
  configure(box, { s: stub() });
  const rows = [];
  await withYard(async (yard) => {
    for (const megabytes of [1, 10, 60]) {
      const bytes = megabytes * 1e6;
      const contenders = {
        call: async () =>
          assert.equal((await box.run(["call", "s", "big", `bytes=${bytes}`])).stdout.length, bytes),
        "callTool(), connected": async () =>
          assert.equal(textOf(await yard.callTool("mcp__s__big", { bytes })).length, bytes),
      };
      rows.push({
        result: `${megabytes} MB`,
        ...(await timeSideBySide(contenders, { rounds: 3, warmUp: 1 })),
      });
    }
  });
  report("Large results, median milliseconds", rows);
}

try {
  await besideMcporter();
  report("Many entries, median milliseconds", [await atScale(5), await atScale(500)]);
  await largeResults();
} finally {
  await box.dispose();
}
