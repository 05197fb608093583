import type { ServerEntry } from "@mcpyard/config";
import type { ServerList } from "@mcpyard/trust";
import type { Cli } from "../../cli.js";

/** The account that each entry is signed in as. The sign-in code is loaded only if some entry is remote. */
export async function accountsOf(list: ServerList, cli: Cli): Promise<Map<ServerEntry, string>> {
  const hasRemote = list.statuses.some(({ entry }) => entry.definition && entry.definition.type !== "stdio");
  return hasRemote ? (await import("@mcpyard/client/auth")).signedInAccounts(list, cli) : new Map();
}
