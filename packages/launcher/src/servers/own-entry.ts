import { dirname } from "node:path";
import { escapeTemplate, type StdioDefinition } from "@mcpyard/config";
import { toClientEntry } from "@mcpyard/config/clients";
import { mapValues, resolveHost, YardError, yardPaths } from "@mcpyard/core";
import type { OwnServer, Planning } from "./context.js";

/** As long as the gateway lets a call take. */
const CALL_TIMEOUT_MS = 600_000;

/** Where our files are, how to reach the network, the keychain and the desktop, and our own settings. */
const USUAL_VARIABLES =
  /^(XDG_\w+|MCPYARD_\w+|(https?|all|no)_proxy|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR)|CLAUDE_CONFIG_DIR|DBUS_SESSION_BUS_ADDRESS|(WAYLAND_)?DISPLAY|XAUTHORITY|BROWSER|TMPDIR)$/i;

/** The names to pass on through an agent that strips its servers' environment. */
export function forwardedVariables({ env }: Planning, more: readonly string[] = []): string[] {
  const needed = new Set(more);
  return Object.keys(env).filter((name) => needed.has(name) || USUAL_VARIABLES.test(name));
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
  const agent = resolveHost({ env });
  const [ours, theirs] = [yardPaths(host), yardPaths(agent)];
  const variables = { configDir: "CONFIG", stateDir: "STATE", dataDir: "DATA", cacheDir: "CACHE" } as const;
  const moved = (Object.keys(variables) as (keyof typeof variables)[])
    .filter((key) => ours[key] !== theirs[key])
    .map((key) => [`XDG_${variables[key]}_HOME`, dirname(ours[key])]);
  return { ...(agent.home !== host.home && { HOME: host.home }), ...Object.fromEntries(moved) };
}
