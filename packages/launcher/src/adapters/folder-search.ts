import { readdirSync } from "node:fs";
import { join } from "node:path";
import { quietly } from "@mcpyard/core";

/** Past this, a tree is taken to hold what is looked for, rather than delay the launch. */
const MAX_FOLDERS = 500;

/** The first path below `roots` that `matches`. Links are followed, as agents follow them. */
export function findBelow(
  roots: readonly string[],
  matches: (path: string, name: string) => boolean,
  enters: (name: string) => boolean = () => true,
): string | undefined {
  const queue = [...roots];
  for (const [visited, folder] of queue.entries()) {
    if (visited > MAX_FOLDERS) return folder;
    for (const entry of quietly(() => readdirSync(folder, { withFileTypes: true })) ?? []) {
      const path = join(folder, entry.name);
      if (matches(path, entry.name)) return path;
      if (!entry.isFile() && enters(entry.name)) queue.push(path);
    }
  }
  return undefined;
}

export function namesIn(folder: string): string[] {
  return quietly(() => readdirSync(folder)) ?? [];
}
