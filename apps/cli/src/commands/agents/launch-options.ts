import { realpathSync } from "node:fs";
import type { LaunchOptions } from "@mcpyard/launcher";
import type { Cli } from "../../cli.js";

/** What the launcher needs from this program. */
export function launchOptions(cli: Cli): LaunchOptions {
  return {
    ...cli,
    // This very copy and this very Node, whatever the agent's PATH holds.
    mcpyardCommand: [process.execPath, realpathSync(process.argv[1] as string)],
  };
}
