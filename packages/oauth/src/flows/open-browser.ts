import { errorMessage, type Host } from "@mcpyard/core";
import { openForUser } from "@mcpyard/core/opener";

/** Hands a checked URL to `$BROWSER` or the system. Failing is harmless. */
export function openBrowser(url: string, host: Host): void {
  const { env, logger } = host;
  // Over SSH it would open on a screen that nobody is looking at.
  if (env.SSH_CONNECTION && !env.BROWSER && !env.DISPLAY) return;
  openForUser(url, host, env.BROWSER ? [env.BROWSER] : undefined).catch((error) =>
    logger.debug(`No browser could be opened: ${errorMessage(error)}`),
  );
}
