import { dirname } from "node:path";
import type { ServerDefinition, StdioDefinition } from "@mcpyard/config";
import { OWN_SERVER_VARIABLES, toClientEntry } from "@mcpyard/config/clients";
import {
  type Env,
  escapeTemplate,
  type Host,
  mapValues,
  resolveHost,
  YardError,
  yardPaths,
} from "@mcpyard/core";
import { POLICY_VARIABLE } from "@mcpyard/policy";
import type { EntrySettings, OwnServer, Planning } from "./context.js";

/** As long as the gateway lets a call take. */
const CALL_TIMEOUT_MS = 600_000;

/** The names to pass on through an agent that strips its servers' environment. */
export function forwardedVariables({ env }: Planning): string[] {
  const needed = new Set([...OWN_SERVER_VARIABLES, POLICY_VARIABLE]);
  // `xdg-open` also reads those that name the desktop and its applications.
  return Object.keys(env).filter((name) => needed.has(name) || name.startsWith("XDG_"));
}

export function entrySettings({ settings }: OwnServer): EntrySettings {
  return { timeout: settings?.timeout ?? CALL_TIMEOUT_MS, alwaysLoad: settings?.alwaysLoad };
}

/** The definition that starts one of our servers as a process of its own. */
export function ownDefinition(server: OwnServer, planning: Planning): StdioDefinition {
  const [command = "", ...args] = [...planning.mcpyard(), ...server.args].map(escapeTemplate);
  return {
    type: "stdio",
    command,
    args,
    env: mapValues(planning.movedFolders, escapeTemplate),
    ...entrySettings(server),
  };
}

/** A definition of ours in the agent's format. */
export function agentEntry(
  name: string,
  definition: ServerDefinition,
  { adapter, host }: Pick<Planning, "adapter" | "host">,
) {
  const { entry, losses } = toClientEntry(adapter.format, definition, {
    home: host.home,
    projectRoot: host.cwd,
  });
  if (entry) return entry;
  throw new YardError("LAUNCH_IMPOSSIBLE", `"${name}" cannot be injected: ${losses[0]?.reason}`);
}

/** A profile may move the agent's folders. Our servers must still find the user's config and decisions. */
export function movedFolders(host: Host, env: Env): Record<string, string> {
  const agent = resolveHost({ env, app: host.app });
  const [ours, theirs] = [yardPaths(host), yardPaths(agent)];
  const variables = { configDir: "CONFIG", stateDir: "STATE", dataDir: "DATA", cacheDir: "CACHE" } as const;
  const moved = (Object.keys(variables) as (keyof typeof variables)[])
    .filter((key) => ours[key] !== theirs[key])
    .map((key) => [`XDG_${variables[key]}_HOME`, dirname(ours[key])]);
  return { ...(agent.home !== host.home && { HOME: host.home }), ...Object.fromEntries(moved) };
}
