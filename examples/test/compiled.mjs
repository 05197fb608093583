import { cpSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { installTools, repoRoot, startProcess } from "@mcpyard/testing";
import { afterAll } from "vitest";

const examples = join(repoRoot, "examples");

/**
 * Compiles a copy of every example against the built packages and the real frameworks. Each variant is a
 * framework's example with some text replaced: `{ name: [example, ...[from, to]] }`.
 */
export async function compileExamples(variants, moreDependencies) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "mcpyard-examples-")));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  cpSync(examples, folder, { recursive: true, filter: (path) => !path.endsWith("node_modules") });
  const inFrameworks = (file) => join(folder, "frameworks", file);
  const { dependencies } = JSON.parse(readFileSync(inFrameworks("package.json"), "utf8"));
  const installed = installTools("frameworks", { ...dependencies, ...moreDependencies });
  writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
  symlinkSync(join(repoRoot, "node_modules"), join(folder, "node_modules"));
  symlinkSync(join(installed, "node_modules"), inFrameworks("node_modules"));
  for (const [name, [example, ...changes]] of Object.entries(variants)) {
    let source = readFileSync(inFrameworks(`${example}.ts`), "utf8");
    for (const [from, to] of changes) {
      if (!source.includes(from)) throw new Error(`${example}.ts no longer has ${from}`);
      source = source.replaceAll(from, to);
    }
    writeFileSync(inFrameworks(`${name}.ts`), source);
  }
  const checked = await startProcess(join(repoRoot, "node_modules/.bin/tsc"), ["-p", folder], {
    env: process.env,
  }).done;
  return { checked, programOf: (name) => inFrameworks(`dist/frameworks/${name}.js`) };
}
