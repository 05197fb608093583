import type { ServerEntry } from "@mcpyard/config";
import { quietly, readTextFile, yardPaths } from "@mcpyard/core";
import type { Cli } from "../../cli.js";

/** Tells which entries are shared. Only the user config can say so, and for most the policy need not be loaded. */
export async function sharedTest(cli: Cli): Promise<(entry: ServerEntry) => boolean> {
  if (!/\bshare\b/.test(quietly(() => readTextFile(yardPaths(cli).configFile)) ?? "")) return () => false;
  return (await import("@mcpyard/client/sharing")).readSharing(cli);
}
