import type { ServerEntry } from "@mcpyard/config";
import { errorMessage, type HostOptions, printable, resolveHost } from "@mcpyard/core";
import { readSignedInNames } from "@mcpyard/oauth";
import type { ServerList } from "@mcpyard/trust";
import { resolveAddress } from "./address.js";
import { ownerOf } from "./claims.js";
import { withoutSignIn } from "./server-auth.js";

/**
 * The account that each entry is signed in as, where its provider has said, escaped for a terminal.
 * It reads one file, opens no keychain, sends nothing, and leaves out what it cannot read.
 */
export async function signedInAccounts(
  { statuses, project: { root } }: Pick<ServerList, "statuses" | "project">,
  options: HostOptions = {},
): Promise<Map<ServerEntry, string>> {
  const { env, logger } = resolveHost(options);
  const host = { ...options, env: { ...env, MCPYARD_CREDENTIAL_STORE: "file" } };
  const accounts = new Map<ServerEntry, string>();
  try {
    const stored = readSignedInNames(options);
    for (const { entry, state } of statuses) {
      const { name, scope, definition } = entry;
      if (!stored.entries.has(name) || (state !== "enabled" && state !== "disabled")) continue;
      if (!definition || withoutSignIn({ definition })) continue;
      const server = { name, scope, definition, folder: root, projectRoot: root };
      const address = (await resolveAddress(server, host).catch(() => undefined))?.definition;
      const account =
        address && stored.of(address.url, { ...address.oauth, owner: ownerOf(entry, root, options) });
      if (account) accounts.set(entry, printable(account));
    }
  } catch (error) {
    logger.debug(errorMessage(error));
  }
  return accounts;
}
