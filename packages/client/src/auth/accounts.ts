import type { ServerEntry } from "@mcpyard/config";
import { errorMessage, type HostOptions, printable } from "@mcpyard/core";
import { readSignedInNames } from "@mcpyard/oauth";
import type { ServerList } from "@mcpyard/trust";
import { peekAddress } from "./address.js";
import { ownerOf } from "./claims.js";
import { withoutSignIn } from "./server-auth.js";

/**
 * The account that each entry is signed in as, where its provider has said, escaped for a terminal.
 * It opens no keychain, sends nothing, and leaves out what it cannot read.
 */
export async function signedInAccounts(
  { statuses, project: { root } }: Pick<ServerList, "statuses" | "project">,
  options: HostOptions = {},
): Promise<Map<ServerEntry, string>> {
  const accounts = new Map<ServerEntry, string>();
  try {
    const stored = readSignedInNames(options);
    for (const { entry, state } of statuses) {
      const { name, definition } = entry;
      if (!stored.entries.has(name) || (state !== "enabled" && state !== "disabled")) continue;
      if (!definition || definition.type === "stdio" || withoutSignIn({ definition })) continue;
      const address = await peekAddress(entry, definition, root, options);
      const account =
        address && stored.of(address.url, { ...address.oauth, owner: ownerOf(entry, root, options) });
      if (account) accounts.set(entry, printable(account));
    }
  } catch (error) {
    options.logger?.debug(errorMessage(error));
  }
  return accounts;
}
