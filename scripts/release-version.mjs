// Turns the changesets into a version. All packages share it, so they also share one changelog, at the root.
import { execSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { withRelease } from "./changelog.mjs";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const read = (path) => readFileSync(path, "utf8");
const run = (command) => execSync(command, { stdio: "inherit" });

const changesets = readdirSync(".changeset")
  .filter((name) => name.endsWith(".md"))
  .sort()
  .map((name) => read(`.changeset/${name}`));
if (changesets.length === 0)
  throw new Error("There is nothing to release. Describe a change with: npx changeset");

run("changeset version");

// Changesets versions the workspaces only.
const { version } = JSON.parse(read("apps/cli/package.json"));
for (const [path, pattern] of [
  ["package.json", /(?<="version": ")[^"]+/],
  ["packages/core/src/version.ts", /(?<=VERSION = ")[^"]+/],
]) {
  writeFileSync(path, read(path).replace(pattern, version));
}

const earlier = existsSync("CHANGELOG.md") ? read("CHANGELOG.md") : "";
writeFileSync("CHANGELOG.md", withRelease(earlier, version, changesets));
run("biome format --write CHANGELOG.md");
run("npm install --package-lock-only --ignore-scripts --no-audit --no-fund");
