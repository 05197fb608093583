// npm run bench [-- SUITE…]: runs the named files of bench/suites, or all, one after another.
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { cpus } from "node:os";
import { fileURLToPath } from "node:url";

const folder = new URL("suites/", import.meta.url);
const all = readdirSync(folder).flatMap((file) => file.match(/^(.+)\.mjs$/)?.[1] ?? []);
const wanted = process.argv.length > 2 ? process.argv.slice(2) : all;
const unknown = wanted.find((name) => !all.includes(name));
if (unknown) {
  console.error(`No suite "${unknown}". There are: ${all.join(", ")}`);
  process.exit(2);
}

console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0].model}`);
for (const name of wanted) {
  console.log(`\n## ${name}`);
  const suite = fileURLToPath(new URL(`${name}.mjs`, folder));
  if (spawnSync(process.execPath, [suite], { stdio: "inherit" }).status !== 0) process.exitCode = 1;
}
