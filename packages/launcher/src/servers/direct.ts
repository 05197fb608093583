// With the gateway off, the agent starts the configured servers itself.

import { isDeepStrictEqual } from "node:util";
import { resolveServer } from "@mcpyard/config";
import { clientServerName, toClientEntry } from "@mcpyard/config/clients";
import { errorMessage, escapeTemplate } from "@mcpyard/core";
import { maskDefinition } from "@mcpyard/core/secrets";
import { gatewayDescription } from "@mcpyard/server-gateway/description";
import { type ApprovedServer, assertApproved } from "@mcpyard/trust";
import type { OwnServer, Planning } from "./context.js";
import { started } from "./context.js";
import { sourceArgs, variablesOf } from "./gateway.js";

/** A configured server in the agent's own format. */
export interface DirectServer {
  readonly name: string;
  readonly standsFor: string;
  readonly entry: Record<string, unknown>;
}

/** A server is still the one that was approved without these. */
const DISPENSABLE = ["alwaysLoad", "timeout"];

/** Nothing for a server that cannot start, and a bridge for one that the agent cannot be given as it is. */
export async function directServer(
  server: ApprovedServer,
  planning: Planning,
): Promise<DirectServer | OwnServer | undefined> {
  assertApproved(server);
  const { host, env, adapter, warn } = planning;
  const name = clientServerName(adapter.format, server.name);
  let cwd: string;
  try {
    // An agent would send an unset variable's placeholder in place of its value.
    ({ cwd } = await resolveServer(server, { ...host, env }));
  } catch (error) {
    warn(`${errorMessage(error)}, so it is left out`);
    return undefined;
  }
  const definition = { ...server.definition, cwd: cwd === host.cwd ? undefined : escapeTemplate(cwd) };
  delete definition.disabled;
  const surroundings = { home: host.home, projectRoot: server.projectRoot, env };
  const { entry, losses } = toClientEntry(adapter.format, definition, surroundings);
  const reason = obstacle(server, planning) ?? losses.find(({ path }) => !DISPENSABLE.includes(path))?.reason;
  if (entry && !reason) return { name, standsFor: server.name, entry };
  warn(`"${server.name}" runs behind a bridge of its own: ${reason}`);
  const { args, tools } = started(gatewayDescription, { only: server.name, prefix: false });
  return {
    name,
    standsFor: server.name,
    args: [...args, ...sourceArgs(planning)],
    tools,
    variables: variablesOf(server),
  };
}

function obstacle({ definition }: ApprovedServer, { adapter, host: { app } }: Planning): string | undefined {
  if (definition.includeTools || definition.excludeTools) return `${app.name} applies its tool filters`;
  if (definition.type !== "stdio" && definition.headersHelper) return `${app.name} runs its headersHelper`;
  if (adapter.entriesArePublic && !isDeepStrictEqual(maskDefinition(definition), definition))
    return `its values may be secret, and other users could read them in ${adapter.command}'s arguments`;
  return undefined;
}
