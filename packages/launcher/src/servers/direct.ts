// With the gateway off, the agent starts the configured servers itself.
import { isDeepStrictEqual } from "node:util";
import { escapeTemplate, maskDefinition, resolveServer } from "@mcpyard/config";
import { clientServerName, toClientEntry } from "@mcpyard/config/clients";
import { errorMessage } from "@mcpyard/core";
import { type ApprovedServer, assertApproved } from "@mcpyard/trust";
import type { OwnServer, Planning } from "./context.js";
import { sourceArgs, variablesOf } from "./gateway.js";

/** A configured server in the agent's own format. */
export interface DirectServer {
  readonly name: string;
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
  if (entry && !reason) return { name, entry };
  warn(`"${server.name}" runs behind a bridge of its own: ${reason}`);
  return {
    name,
    args: ["gateway", `--only=${server.name}`, "--no-prefix", ...sourceArgs(planning)],
    tools: { readOnly: [], other: [] },
    variables: variablesOf(server),
  };
}

function obstacle({ definition }: ApprovedServer, { adapter }: Planning): string | undefined {
  if (definition.includeTools || definition.excludeTools) return "mcpyard applies its tool filters";
  if (definition.type !== "stdio" && definition.headersHelper) return "mcpyard runs its headersHelper";
  if (adapter.entriesArePublic && !isDeepStrictEqual(maskDefinition(definition), definition))
    return `its values may be secret, and other users could read them in ${adapter.command}'s arguments`;
  return undefined;
}
