import { readdirSync } from "node:fs";
import { join } from "node:path";
import { type Host, processSpace, quietly, sha256, yardPaths } from "@mcpyard/core";

/** Holds the keeper's socket. Only the user can enter it, and no confined server sees it. */
export function sharingFolder(host: Host): string {
  return join(yardPaths(host).stateDir, "shared");
}

/** Its files whose names begin so. */
export function filesIn(folder: string, prefix: string): string[] {
  return (quietly(() => readdirSync(folder)) ?? []).filter((name) => name.startsWith(prefix));
}

/**
 * Followed by its process id, this names a keeper's socket, or on Windows the file that names its pipe. Machines,
 * containers and users who have one home folder each get their own. A Mac's name changes with its network.
 */
export function keeperPrefix(): string {
  const space = process.platform === "linux" ? processSpace() : "";
  return `keeper-${sha256(`${process.getuid?.()} ${space}`).slice(0, 8)}-`;
}

/**
 * What that file holds. Any user can see a pipe's name, and take it once it is free, so each side shows that it
 * knows the file: first the caller by `pass`, then the keeper by `proof`. Both end with that keeper.
 */
export interface PipeRecord {
  pipe: string;
  pass: string;
  proof: string;
}
