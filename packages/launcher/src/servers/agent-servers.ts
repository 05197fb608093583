// What becomes of the servers in the agent's own user config and plugins.
import { runsGateway, type ServerDefinition } from "@mcpyard/config";
import { bridgeTarget, clientFormat, clientServerName, fromClientEntry } from "@mcpyard/config/clients";
import { didYouMean } from "@mcpyard/core";
import { matchesPattern } from "@mcpyard/policy";
import type { ApprovedServer } from "@mcpyard/trust";
import type { AgentServer } from "../adapters/adapter.js";
import type { Planning } from "./context.js";

export interface AgentServers {
  /** Left to the agent, as they are. */
  readonly kept: AgentServer[];
  /** Stopped, unless one of ours takes their name. */
  readonly switchedOff: string[];
  /** Served by us from the agent's entry, because they could not be left to it. */
  readonly adopted: Map<string, ServerDefinition>;
  /** The servers that its entries are bridges to already, by the names of those entries. */
  readonly aliases: Map<string, ApprovedServer>;
}

interface Ours {
  readonly configured: readonly ApprovedServer[];
  readonly reserved: ReadonlyMap<string, unknown>;
  /** Whether the agent gets any server from us. */
  readonly isOn: boolean;
}

export function settleAgentServers({ configured, reserved, isOn }: Ours, planning: Planning): AgentServers {
  const { adapter, place, list, sources, restrictions, isSelected, warn } = planning;
  const own = adapter.ownServers?.(place) ?? [];
  const byName = new Map(configured.map((server) => [server.name, server]));
  const taken = new Set([
    ...reserved.keys(),
    ...configured.map(({ name }) => clientServerName(adapter.format, name)),
  ]);
  const approved = new Set(list.approved.map(({ name }) => name));
  // A project's entry that nobody approved hides nothing. Any other that may not run is the user's own doing.
  const withheld = new Set(
    list.statuses.flatMap(({ entry }) =>
      entry.scope === "project" || approved.has(entry.name) ? [] : entry.name,
    ),
  );
  const settled: AgentServers = { kept: [], switchedOff: [], adopted: new Map(), aliases: new Map() };
  for (const server of own) {
    const { name } = server;
    const { definition, losses } = fromClientEntry(adapter.format, server.entry);
    const target = byName.get(bridgeTarget(definition)?.name ?? "");
    if (target && !reserved.has(name)) settled.aliases.set(name, target);
    const isOurs = taken.has(name) || (definition !== undefined && runsGateway(definition));
    const isUnwanted = withheld.has(name) || !isSelected(name) || sources.strictMcpConfig || server.isHidden;
    const needsBridge = server.isContested || restrictions.concerns({ name, scope: "cli" });
    if (!isOurs && !isUnwanted && !needsBridge) {
      settled.kept.push(server);
      continue;
    }
    settled.switchedOff.push(name);
    if (isOurs || isUnwanted || server.isOff) continue;
    // It goes on getting the variables that the agent would have given it.
    const inheritEnv =
      definition?.type === "stdio" && clientFormat(adapter.format).serverEnv !== "named"
        ? { inheritEnv: true }
        : {};
    if (isOn && definition && losses.length === 0)
      settled.adopted.set(name, { ...definition, ...inheritEnv });
    else {
      const why = server.isContested ? "a project's file would add to it" : "it would go around your policy";
      const obstacle = losses[0] ? `${losses[0].path}: ${losses[0].reason}` : "mcp.enabled is false";
      warn(
        `${adapter.command}'s own server "${name}" is switched off: ${why}, and it cannot be bridged (${obstacle})`,
      );
    }
  }
  reportUnmatched(
    [...list.statuses.map(({ entry }) => entry.name), ...own.map(({ name }) => name)],
    planning,
  );
  return settled;
}

function reportUnmatched(names: readonly string[], { selection = [], warn }: Planning): void {
  for (const pattern of selection.filter((each) => !names.some((name) => matchesPattern(each, name))))
    warn(`servers: there is no server named "${pattern}". ${didYouMean(pattern, names) ?? ""}`.trim());
}
