import { inheritedNames, type Scope, type ServerDefinition } from "@mcpyard/config";
import { type ClientName, clientFormat } from "@mcpyard/config/clients";
import type { Host } from "@mcpyard/core";
import { inheritEnvOf, isShared, type PolicyLayer } from "@mcpyard/policy";

interface Server {
  readonly name: string;
  readonly scope: Scope;
  readonly definition: ServerDefinition;
}

/**
 * The variables that a server inherits, and that this client passes on only if it is told to. Callers share a
 * process only where all of their variables agree, so a shared server needs the plain ones too.
 */
export function inheritedBy(server: Server, client: ClientName, layers: readonly PolicyLayer[], host: Host) {
  const isWhole = clientFormat(client).serverEnv === "named" && isShared(layers, server);
  return inheritedNames(server, inheritEnvOf(layers, server.name), host.env, isWhole);
}

/** Those that the user has asked for, by sharing or by `inheritEnv`. A migration hands a server no other secret. */
export function askedFor(server: Server, client: ClientName, layers: readonly PolicyLayer[], host: Host) {
  const { name, definition } = server;
  if (isShared(layers, server) || definition.type !== "stdio")
    return inheritedBy(server, client, layers, host);
  // A project's entry gets nothing for its name, and a blank one names nothing.
  const blank = { ...definition, command: "", args: [], env: {} };
  return inheritedBy({ name, scope: "project", definition: blank }, client, layers, host);
}
