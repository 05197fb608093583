import { mkdirSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { ownerHasEnded, quietly } from "@mcpyard/core";
import type { Invocation } from "../invocation.js";

/** Removes the folders in `parent` that are named, by `ownerName`, for a process that has ended. */
export async function clearLeftovers(parent: string): Promise<void> {
  for (const name of quietly(() => readdirSync(parent).filter(ownerHasEnded)) ?? []) {
    const { rm } = await import("node:fs/promises");
    // What cannot be removed now is tried again at the next start.
    await rm(join(parent, name), { recursive: true, force: true }).catch(() => {});
  }
}

/** Puts a launch's files in place. Returns how to remove them. */
export function writeFiles(folder: string, { files, links }: Invocation): () => void {
  // Later, so that the agent starts first.
  setImmediate(() => clearLeftovers(dirname(folder)));
  function placeFor(name: string): string {
    mkdirSync(dirname(join(folder, name)), { recursive: true, mode: 0o700 });
    return join(folder, name);
  }
  for (const [name, text] of files) writeFileSync(placeFor(name), text, { mode: 0o600 });
  for (const [name, target] of links) symlinkSync(target, placeFor(name), "junction");
  return () => rmSync(folder, { recursive: true, force: true });
}
