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

/** Whether the user has asked for more variables than the server got from its client. */
export function asksToInherit(server: Server, layers: readonly PolicyLayer[]): boolean {
  const lists = [server.definition.inheritEnv || [], inheritEnvOf(layers, server.name)];
  return lists.flat().length > 0 || isShared(layers, server);
}
