import { clientTitle } from "@mcpyard/config/clients";
import { printable, shellQuote } from "@mcpyard/core";
import { routesTo } from "@mcpyard/doctor";
import { migratedClients, updateBridges } from "@mcpyard/exchange";
import { loadServers } from "@mcpyard/trust";
import type { Cli } from "../../cli.js";
import { note } from "../../terminal/output.js";

export async function passOnVariables(server: string | undefined, cli: Cli): Promise<void> {
  const { clients, problems } = await updateBridges(server, cli);
  for (const title of new Set(clients.map(clientTitle)))
    note(`${title} now passes on the variables that are needed. Restart ${title}.`);
  for (const { source, message } of problems)
    cli.logger.warn(printable(`A bridge in ${source} may lack variables: ${message}. Run: mcpyard migrate`));
}

/** A migrated client has a bridge for each server, so a new server does not reach it by itself. */
export function sayHowToExport(server: string, cli: Cli): void {
  const clients = migratedClients(cli);
  if (clients.length === 0) return;
  const reached = routesTo(server, loadServers(cli), cli).map(({ client }) => client);
  const word = `${server.startsWith("-") ? "-- " : ""}${printable(shellQuote(server))}`;
  for (const client of clients.filter((each) => !reached.includes(each)))
    note(`To give it to ${clientTitle(client)}: mcpyard export ${client} --write ${word}`);
}
