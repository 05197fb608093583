import { clientTitle } from "@mcpyard/config/clients";
import { printable } from "@mcpyard/core";
import { updateBridges } from "@mcpyard/exchange";
import type { Cli } from "../../cli.js";
import { note } from "../../terminal/output.js";

/** The change itself has been made by now, so a client's file that cannot be edited is only a warning. */
export async function passOnVariables(server: string | undefined, cli: Cli): Promise<void> {
  const { clients, problems } = await updateBridges(server, cli);
  for (const title of new Set(clients.map(clientTitle)))
    note(`${title} now passes on the variables that are needed. Restart ${title}.`);
  for (const { source, message } of problems)
    cli.logger.warn(printable(`A bridge in ${source} may lack variables: ${message}. Run: mcpyard migrate`));
}
