// `skills` on stdio, from the start of the process to the answer to `tools/list`.
import assert from "node:assert";
import { createSandbox, startProcess } from "@mcpyard/testing/sandbox";
import { median, report } from "../lib/measure.mjs";
import { launch, writeSkills } from "../lib/skills.mjs";
import { connectStdio } from "../lib/stdio-client.mjs";

const ROUNDS = 15;
const box = createSandbox();

async function timeStart(server, era) {
  const start = performance.now();
  const { request, close } = await connectStdio(server, era);
  const { tools } = await request("tools/list");
  const elapsed = performance.now() - start;
  assert(tools.some(({ name }) => name === "read_skill"));
  await close();
  return elapsed;
}

async function timeBareNode() {
  const start = performance.now();
  await startProcess(process.execPath, [box.write("empty.cjs", "")], { env: box.env }).done;
  return performance.now() - start;
}

try {
  const rows = [];
  for (const count of [20, 5_000]) {
    const { folder } = writeSkills(box, count);
    for (const era of ["legacy", "modern"]) {
      const times = { mcpyard: [], sdk: [], tmcp: [], "bare node": [] };
      for (let round = 0; round < ROUNDS; round++) {
        for (const [name, samples] of Object.entries(times)) {
          samples.push(
            await (name === "bare node"
              ? timeBareNode()
              : timeStart(launch(box, name, "stdio", folder), era)),
          );
        }
      }
      const medians = Object.fromEntries(
        Object.entries(times).map(([name, samples]) => [name, median(samples)]),
      );
      rows.push({ skills: count, era, ...medians, "× sdk": medians.sdk / medians.mcpyard });
    }
  }
  report("Start to tools/list, in ms", rows);
} finally {
  await box.dispose();
}
