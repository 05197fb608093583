import { realpathSync } from "node:fs";
import type { HostedLaunch, LaunchOptions, LaunchPlan } from "@mcpyard/launcher";
import type { HostingOptions } from "@mcpyard/launcher/hosting";
import type { Cli } from "../../cli.js";

/** Serves a launch's servers from this process. A build without HTTP leaves each to a process of its own. */
export async function hostServers(plan: LaunchPlan, options?: HostingOptions): Promise<HostedLaunch> {
  const hosting = BUILD_WITH_HTTP ? await import("@mcpyard/launcher/hosting") : undefined;
  return hosting?.hostServers(plan, options) ?? { plan, close: async () => {} };
}

/** What the launcher needs from this program. */
export function launchOptions(cli: Cli): LaunchOptions {
  return {
    ...cli,
    // This very copy and this very Node, whatever the agent's PATH holds.
    mcpyardCommand: [process.execPath, realpathSync(process.argv[1] as string)],
  };
}
