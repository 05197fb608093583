import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { VERSION } from "@mcpyard/core";
import { repoRoot } from "@mcpyard/testing";
import { expect, test } from "vitest";
import { withRelease } from "../scripts/changelog.mjs";

test("a release leads with its upgrade steps, joins equal headings, and keeps the earlier releases", () => {
  const changeset = (text) => `---\n"@mcpyard/core": minor\n---\n\n${text}\n`;
  const first = withRelease("", "0.1.0", [changeset("Old")]);
  const changesets = ["Plain\n\n### Upgrading\n\nStep one", "### New\nThing\n### Upgrading\nStep two"];
  expect(withRelease(first, "0.2.0", changesets.map(changeset)).trimEnd().split("\n\n")).toEqual([
    ...["# Changelog", "## 0.2.0", "### Upgrading", "Step one", "Step two"],
    ...["### Changes", "Plain", "### New", "Thing"],
    ...["## 0.1.0", "### Changes", "Old"],
  ]);
});

test("every package has the version that the code names, and a changeset names only those packages", () => {
  const read = (...path) => readFileSync(join(repoRoot, ...path), "utf8");
  const list = (folder) => readdirSync(join(repoRoot, folder));
  const workspaces = ["apps/cli", ...list("packages").map((name) => `packages/${name}`)];
  const [root, ...others] = [".", ...workspaces].map((folder) => JSON.parse(read(folder, "package.json")));
  expect([...new Set([root, ...others].map(({ version }) => version))]).toEqual([VERSION]);
  const named = list(".changeset")
    .filter((file) => file.endsWith(".md"))
    .flatMap((file) => Array.from(read(".changeset", file).matchAll(/^"(.+)": \w+$/gm), ([, name]) => name));
  expect(named.filter((name) => !others.some((manifest) => manifest.name === name))).toEqual([]);
});
