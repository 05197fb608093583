import { dirname } from "node:path";
import type { StdioDefinition } from "@mcpyard/config";
import { OWN_SERVER_VARIABLES, toClientEntry } from "@mcpyard/config/clients";
import { escapeTemplate, mapValues, resolveHost, YardError, yardPaths } from "@mcpyard/core";
import type { OwnServer, Planning } from "./context.js";

/** As long as the gateway lets a call take. */
const CALL_TIMEOUT_MS = 600_000;

/** The names to pass on through an agent that strips its servers' environment. */
export function forwardedVariables({ env }: Planning, more: readonly string[] = []): string[] {
  const needed = new Set([...OWN_SERVER_VARIABLES, ...more]);
  // `xdg-open` also reads those that name the desktop and its applications.
  return Object.keys(env).filter((name) => needed.has(name) || name.startsWith("XDG_"));
}

/** The entry that starts one of our servers, in the agent's format. */
export function ownEntry(server: OwnServer, mcpyard: readonly string[], planning: Planning) {
  const { adapter, host, list } = planning;
  const [command = "", ...args] = [...mcpyard, ...server.args].map(escapeTemplate);
  const env = mapValues(movedFolders(planning), escapeTemplate);
  const definition: StdioDefinition = { type: "stdio", command, args, env, timeout: CALL_TIMEOUT_MS };
  const surroundings = { home: host.home, projectRoot: list.project.root };
  const { entry, losses } = toClientEntry(adapter.format, definition, surroundings);
  if (entry) return entry;
  throw new YardError("LAUNCH_IMPOSSIBLE", `"${server.name}" cannot be injected: ${losses[0]?.reason}`);
}

/** A profile may move the agent's folders. Our servers must still find the user's config and decisions. */
function movedFolders({ host, env }: Planning): Record<string, string> {
  const agent = resolveHost({ env, app: host.app });
  const [ours, theirs] = [yardPaths(host), yardPaths(agent)];
  const variables = { configDir: "CONFIG", stateDir: "STATE", dataDir: "DATA", cacheDir: "CACHE" } as const;
  const moved = (Object.keys(variables) as (keyof typeof variables)[])
    .filter((key) => ours[key] !== theirs[key])
    .map((key) => [`XDG_${variables[key]}_HOME`, dirname(ours[key])]);
  return { ...(agent.home !== host.home && { HOME: host.home }), ...Object.fromEntries(moved) };
}
