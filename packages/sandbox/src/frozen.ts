// What it takes to keep a path from changing, when the folder around it is writable.
import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { isPlaceholder, quietly, realTarget } from "@mcpyard/core";
import { linksTo } from "./links.js";

/** Each takes a mount, and so time at every start. The rest stay read-only. */
const MOST_ENTRIES = 500;

/** A path that stays read-only even inside a writable folder. */
export interface Frozen {
  readonly path: string;
  /** What stands in for it while it is missing: a file with this text, or else an empty folder. */
  readonly blank?: string | undefined;
  /**
   * For a file that another program often replaces, which would stop the sandbox each time. Its folder is sealed
   * instead: what else is there stays writable, but nothing can be added, removed or renamed.
   */
  readonly isOftenReplaced?: boolean | undefined;
}

/** What must be read-only to protect it: the path itself, or the first thing on the way that is no real folder. */
export function guardOf(frozen: Frozen): Frozen & { isMissing: boolean } {
  const { path } = frozen;
  const above = dirname(path);
  const isReached = quietly(() => statSync(above).isDirectory()) && !isPlaceholder(above);
  if (!isReached && above !== path) return guardOf({ path: above });
  const real = existsSync(path) ? realpathSync.native(path) : (quietly(() => realTarget(path)) ?? path);
  return { ...frozen, path: real, isMissing: !existsSync(real) || isPlaceholder(real) };
}

/** The folders to seal for it. Nothing can be mounted on a link, so only its folder can hold it in place. */
export function sealsFor(frozen: Frozen): string[] {
  const { path, isOftenReplaced } = guardOf(frozen);
  return [...linksTo(frozen.path).map(([link]) => link), ...(isOftenReplaced ? [path] : [])].map(dirname);
}

/** What stays writable in a sealed folder. A link leads to a place that has its own access. */
export function entriesOf(folder: string): string[] {
  const entries = quietly(() => readdirSync(folder, { withFileTypes: true })) ?? [];
  return [...entries.filter((entry) => entry.isDirectory()), ...entries.filter((entry) => entry.isFile())]
    .slice(0, MOST_ENTRIES)
    .map(({ name }) => join(folder, name));
}
