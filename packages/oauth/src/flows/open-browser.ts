import { spawn } from "node:child_process";
import { defaultOpener, type Host, inheritedEnv } from "@mcpyard/core";

/** Hands a checked URL to `$BROWSER` or the system, as one argument and with no shell. Failing is harmless. */
export function openBrowser(url: string, { env, home, logger }: Host): void {
  // Over SSH it would open on a screen that nobody is looking at.
  if (env.SSH_CONNECTION && !env.BROWSER && !env.DISPLAY) return;
  const [command, ...args] = env.BROWSER ? [env.BROWSER] : defaultOpener(process.platform);
  // Not in the working folder, where Windows would look for the program first.
  spawn(command, [...args, url], { cwd: home, env: inheritedEnv(env), stdio: "ignore", detached: true })
    .on("error", (error) => logger.debug(`No browser could be opened: ${error.message}`))
    .unref();
}
