import type { Host } from "@mcpyard/core";
import type { ProcessGroup } from "@mcpyard/core/process";
import type { Command } from "@mcpyard/programs";
import type { InstallOptions, InstallProgress } from "@mcpyard/programs/install";
import type { StartPlan } from "@mcpyard/sandbox/start";
import { quoted } from "../errors.js";

/** What it is given joins the server's stderr, where a failed start shows it. */
type Say = (line: string) => void;

/** How to start a server's process, where that is not simply by its command. */
export interface Launch {
  /** For another process to start it by. */
  readonly plan: StartPlan;
  start(say: Say): ProcessGroup;
  onRefusal?(host: string, say: Say): void;
  /** Its process has ended with an error. */
  onFailure?: (() => void) | undefined;
}

/** How the install of a server's package is going. */
export interface InstallEvent extends InstallProgress {
  readonly server: string;
}

/** Hears how the install of a server's package is going. */
export type OnInstall = (event: InstallEvent) => void;

/** Tells the host, and the logger in words. */
export function installReporter(server: string, { logger }: Host, onInstall: OnInstall | undefined) {
  return (progress: InstallProgress): void => {
    onInstall?.({ server, ...progress });
    const { phase, elapsedMs } = progress;
    const [what, time] = [`${progress.package} for ${quoted(server)}`, `${Math.round(elapsedMs / 1000)} s`];
    if (phase === "started") logger.info(`Installing ${what}`);
    if (phase === "running") logger.info(`Still installing ${what} (${time})`);
    if (phase === "finished") logger.info(`Installed ${what} in ${time}`);
  };
}

/** Starts the program of an `npx` entry without `npx`, where that comes to the same. */
export async function directLaunch(command: Command, options: InstallOptions): Promise<Launch | undefined> {
  // No other entry pays for loading the installer.
  if (!command.command.endsWith("npx")) return undefined;
  const [{ directCommand }, { spawnGroup }] = await Promise.all([
    import("@mcpyard/programs/install"),
    import("@mcpyard/core/process"),
  ]);
  const direct = await directCommand(command, options);
  if (!direct) return undefined;
  const { doubt, ...plan } = direct;
  const { args, cwd, env } = plan;
  return { plan, start: () => spawnGroup(plan.command, args, { cwd, env, stdio: "pipe" }), onFailure: doubt };
}
