import {
  type RemoteDefinition,
  type Resolvable,
  type ResolvedServer,
  resolveServer,
  storedSecretsOf,
} from "@mcpyard/config";
import { type HostOptions, resolveHost } from "@mcpyard/core";

/** Only what says which sign-in an entry means, so that an unset secret does not get in the way. */
export function addressOf({ url, type, oauth }: RemoteDefinition): RemoteDefinition {
  const { clientId, authServerMetadataUrl, scopes, grant } = oauth ?? {};
  return { type, url, headers: {}, oauth: { clientId, authServerMetadataUrl, scopes, grant } };
}

export function resolveAddress(server: Resolvable, host: HostOptions): Promise<ResolvedServer> {
  const { definition } = server;
  return resolveServer(
    definition.type === "stdio" ? server : { ...server, definition: addressOf(definition) },
    host,
  );
}

/**
 * The resolved address of an entry that is only being looked at. It is `undefined` where that would take an
 * unset variable, or a stored secret, which could open the keychain or run a command.
 */
export async function peekAddress(
  { name, scope }: Pick<Resolvable, "name" | "scope">,
  remote: RemoteDefinition,
  root: string,
  host: HostOptions,
): Promise<RemoteDefinition | undefined> {
  const server = { name, scope, definition: addressOf(remote), folder: root, projectRoot: root };
  try {
    if (storedSecretsOf(server, resolveHost(host)).length > 0) return undefined;
    return (await resolveServer(server, host)).definition as RemoteDefinition;
  } catch {
    return undefined;
  }
}
