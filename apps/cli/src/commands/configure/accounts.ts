import { existsSync } from "node:fs";
import type { ServerEntry } from "@mcpyard/config";
import { signInsFile } from "@mcpyard/core";
import type { ServerList } from "@mcpyard/trust";
import type { Cli } from "../../cli.js";

/** The account that each entry is signed in as. The sign-in code is loaded only if some entry may be. */
export async function accountsOf(list: ServerList, cli: Cli): Promise<Map<ServerEntry, string>> {
  const hasRemote = list.statuses.some(({ entry }) => entry.definition && entry.definition.type !== "stdio");
  if (!hasRemote || !existsSync(signInsFile(cli))) return new Map();
  return (await import("@mcpyard/client/auth")).signedInAccounts(list, cli);
}
