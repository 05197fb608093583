// With the gateway off, the agent starts the configured servers itself.

import { isDeepStrictEqual } from "node:util";
import { type ResolvedServer, resolveServer, storedSecretsOf } from "@mcpyard/config";
import { clientFormat, toClientEntry } from "@mcpyard/config/clients";
import { errorMessage, escapeTemplate } from "@mcpyard/core";
import { maskDefinition } from "@mcpyard/core/secrets";
import { type ApprovedServer, assertApproved } from "@mcpyard/trust";
import type { OwnServer, Planning } from "./context.js";
import { type Bridging, bridge, forwardedFor, needsOf } from "./gateway.js";

/** A configured server in the agent's own format. */
export interface DirectServer {
  readonly name: string;
  readonly standsFor: string;
  readonly entry: Record<string, unknown>;
  variables(): readonly string[];
}

/** A server is still the one that was approved without these. */
const DISPENSABLE = ["alwaysLoad", "timeout"];

/** Nothing for a server that cannot start, and a bridge for one that the agent cannot be given as it is. */
export async function directServer(
  name: string,
  server: ApprovedServer,
  planning: Bridging,
): Promise<DirectServer | OwnServer | undefined> {
  assertApproved(server);
  const { host, env, adapter, warn } = planning;
  const bridged = (reason: string | undefined) => {
    warn(`"${server.name}" runs behind a bridge of its own: ${reason}`);
    return bridge(name, server.name, needsOf(server, planning), planning);
  };
  const surroundings = { ...host, env, inheritEnv: planning.restrictions.inheritEnvOf(server.name) };
  // Before anything is resolved, which would run a secret's command.
  if (storedSecretsOf(server, surroundings).length > 0) return bridged(`${host.app.name} holds its secrets`);
  let resolved: ResolvedServer;
  try {
    // An agent would send an unset variable's placeholder in place of its value.
    resolved = await resolveServer(server, surroundings);
  } catch (error) {
    warn(`${errorMessage(error)}, so it is left out`);
    return undefined;
  }
  const asWritten = await resolveServer({ ...server, isVisitor: false }, surroundings).catch(() => undefined);
  if (!isDeepStrictEqual([asWritten?.definition, asWritten?.cwd], [resolved.definition, resolved.cwd]))
    return bridged("the agent would look for its files in this repository");
  const { cwd, withheld } = resolved;
  const definition = { ...server.definition, cwd: cwd === host.cwd ? undefined : escapeTemplate(cwd) };
  delete definition.disabled;
  if (definition.type === "stdio") {
    // The agent would hand it every secret in its own environment.
    const blanks =
      clientFormat(adapter.format).serverEnv === "named" ? [] : withheld.map((variable) => [variable, ""]);
    definition.env = { ...Object.fromEntries(blanks), ...definition.env };
  }
  const { entry, losses } = toClientEntry(adapter.format, definition, {
    home: host.home,
    projectRoot: server.projectRoot,
    env,
  });
  const reason = obstacle(server, planning) ?? losses.find(({ path }) => !DISPENSABLE.includes(path))?.reason;
  const variables = () => forwardedFor(server, planning);
  return entry && !reason ? { name, standsFor: server.name, entry, variables } : bridged(reason);
}

function obstacle(
  server: ApprovedServer,
  { adapter, restrictions, host: { app } }: Planning,
): string | undefined {
  const { definition } = server;
  if (restrictions.concerns(server)) return `${app.name} applies your policy to it`;
  if (definition.includeTools || definition.excludeTools) return `${app.name} applies its tool filters`;
  if (definition.type !== "stdio" && definition.headersHelper) return `${app.name} runs its headersHelper`;
  if (adapter.entriesArePublic && !isDeepStrictEqual(maskDefinition(definition), definition))
    return `its values may be secret, and other users could read them in ${adapter.command}'s arguments`;
  return undefined;
}
