import { existsSync } from "node:fs";
import { errorMessage, migrationsFile, printable } from "@mcpyard/core";
import type { Cli } from "../../cli.js";

/**
 * Tells the migrated clients of a change to a server, or to any. The change itself has been made by now, so a
 * failure here is only a warning.
 */
export async function followInBridges(
  server: string | undefined,
  cli: Cli,
  { isNew = false } = {},
): Promise<void> {
  if (!existsSync(migrationsFile(cli))) return;
  const { passOnVariables, sayHowToExport } = await import("./migrated-clients.js");
  try {
    await passOnVariables(server, cli);
    if (server && isNew) sayHowToExport(server, cli);
  } catch (error) {
    cli.logger.warn(printable(`The migrated clients were not brought up to date: ${errorMessage(error)}`));
  }
}
