import { type RemoteDefinition, type Resolvable, type ResolvedServer, resolveServer } from "@mcpyard/config";
import type { HostOptions } from "@mcpyard/core";

/** Resolves only what says which sign-in an entry means, so an unset secret does not get in the way. */
export async function resolveAddress(server: Resolvable, host: HostOptions) {
  const { definition } = server;
  if (definition.type === "stdio") throw new TypeError("Only a remote server signs in");
  const { clientId, authServerMetadataUrl, scopes, grant } = definition.oauth ?? {};
  const oauth = { clientId, authServerMetadataUrl, scopes, grant };
  const resolved = await resolveServer(
    { ...server, definition: { ...definition, headers: {}, oauth } },
    host,
  );
  return resolved as ResolvedServer & { definition: RemoteDefinition };
}
