// Changesets versions the workspaces only. This carries their version to the root package and into the code.
import { readFileSync, writeFileSync } from "node:fs";

const file = (path) => new URL(`../${path}`, import.meta.url);
const { version } = JSON.parse(readFileSync(file("apps/cli/package.json"), "utf8"));

for (const [path, pattern] of [
  ["package.json", /(?<="version": ")[^"]+/],
  ["packages/core/src/version.ts", /(?<=VERSION = ")[^"]+/],
]) {
  writeFileSync(file(path), readFileSync(file(path), "utf8").replace(pattern, version));
}
