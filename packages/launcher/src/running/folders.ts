import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { readdir, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { ownerHasEnded } from "@mcpyard/core";

/** Removes the folders in `parent` that are named, by `ownerName`, for a process that has ended. */
export async function clearLeftovers(parent: string): Promise<void> {
  for (const name of await readdir(parent).catch(() => [])) {
    // What cannot be removed now is tried again at the next start.
    if (ownerHasEnded(name)) await rm(join(parent, name), { recursive: true, force: true }).catch(() => {});
  }
}

/** Puts a launch's files in place. Returns how to remove them. */
export function writeFiles(folder: string, files: ReadonlyMap<string, string>): () => void {
  // Later, so that the agent starts first.
  setImmediate(() => clearLeftovers(dirname(folder)));
  if (files.size > 0) mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (const [name, text] of files) writeFileSync(join(folder, name), text, { mode: 0o600 });
  return () => rmSync(folder, { recursive: true, force: true });
}
