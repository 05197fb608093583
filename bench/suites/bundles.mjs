// Installing a 200 MB bundle of 20,000 files, beside the official tool's unpacking of it.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { bundleOf, manifestOf } from "@mcpyard/testing/bundles";
import { cliPath, createSandbox, repoRoot, startProcess } from "@mcpyard/testing/sandbox";
import { median, report } from "../lib/measure.mjs";

const ROUNDS = 3;
const official = join(repoRoot, "node_modules/@anthropic-ai/mcpb/dist/cli/cli.js");

/** Many small sources, as in `node_modules`, and one large binary. */
function rowsOf(files, binaryBytes) {
  const source = () => randomBytes(2_500).toString("hex");
  const sources = Array.from({ length: files }, (_, index) => [
    `lib/${index % (files / 10)}/${index}.js`,
    source(),
  ]);
  return [...sources, ["model.bin", randomBytes(binaryBytes)]];
}

async function measure(label, rows) {
  const box = createSandbox();
  try {
    const file = box.write("bench.mcpb", await bundleOf(manifestOf(), rows));
    const probe = box.write(
      "peak.cjs",
      'process.on("exit", () => console.error("peak", process.resourceUsage().maxRSS));',
    );
    const contenders = {
      // The capped heap shows that memory does not follow the bundle's size.
      "mcpyard add-mcpb": () => ["--max-old-space-size=64", cliPath, "add-mcpb", file],
      "mcpb unpack": (home) => [official, "unpack", file, home],
    };
    const samples = Object.keys(contenders).map(() => []);
    for (let round = 0; round < ROUNDS; round++) {
      for (const [index, argsFor] of Object.values(contenders).entries()) {
        const home = join(box.write(`homes/${round}-${index}/.keep`, ""), "..");
        // Through a shell, since a direct child would inherit this process's peak.
        const args = ["-c", '"$@"; exit $?', "sh", process.execPath, "-r", probe, ...argsFor(home)];
        const start = performance.now();
        const { code, stderr } = await startProcess("sh", args, {
          cwd: box.cwd,
          env: { ...box.env, HOME: home },
          input: "",
        }).done;
        samples[index].push({ ms: performance.now() - start, mb: /peak (\d+)/.exec(stderr)?.[1] / 1024 });
        assert.equal(code, 0, stderr);
        const paths = readdirSync(home, { recursive: true });
        assert.equal(paths.filter((path) => /lib\/.*\.js$/.test(path)).length, rows.length - 1);
        assert(
          readFileSync(
            join(
              home,
              paths.find((path) => path.endsWith("model.bin")),
            ),
          ).equals(rows.at(-1)[1]),
        );
      }
    }
    const results = samples.map((runs) => ({
      ms: median(runs.map(({ ms }) => ms)),
      mb: median(runs.map(({ mb }) => mb)),
    }));
    report(
      `${label}: ${Math.round(statSync(file).size / 1e6)} MB packed`,
      Object.keys(contenders).map((tool, index) => ({
        tool,
        ms: results[index].ms,
        "peak MB": results[index].mb,
        "times ours": results[index].ms / results[0].ms,
      })),
    );
  } finally {
    await box.dispose();
  }
}

await measure("200 files", rowsOf(200, 1e6));
await measure("20,000 files", rowsOf(20_000, 146e6));
