import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { repoRoot } from "@mcpyard/testing";

export const names = readdirSync(join(repoRoot, "packages"));

export const manifestOf = (name) =>
  JSON.parse(readFileSync(join(repoRoot, "packages", name, "package.json"), "utf8"));

/** The package and those of ours that it needs. */
export function closureOf(name) {
  const needs = Object.keys(manifestOf(name).dependencies ?? {}).flatMap(
    (id) => id.match(/^@mcpyard\/(.+)/)?.[1] ?? [],
  );
  return [...new Set([name, ...needs.flatMap(closureOf)])];
}

export const entryPoints = names.flatMap((name) =>
  Object.keys(manifestOf(name).exports).map((path) => `@mcpyard/${name}${path.slice(1)}`),
);
