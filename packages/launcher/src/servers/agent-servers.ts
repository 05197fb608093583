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
  /** The names that none of ours may take, because the agent refuses them or means another server by them. */
  readonly barred: Set<string>;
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
  const settled: AgentServers = {
    kept: [],
    switchedOff: [],
    adopted: new Map(),
    aliases: new Map(),
    barred: new Set(),
  };
  for (const server of own) {
    const { name } = server;
    const { definition, losses } = fromClientEntry(adapter.format, server.entry);
    const leadsHere = definition !== undefined && runsGateway(definition);
    const standsFor = leadsHere ? bridgeTarget(definition)?.name : undefined;
    const target = byName.get(standsFor ?? "");
    if (server.isDenied || (standsFor !== undefined && !target)) settled.barred.add(name);
    else if (target && !reserved.has(name)) settled.aliases.set(name, target);

    // Our entry for such a bridge is disabled, and only the agent's own switch turns it on.
    const isLeftToAgent =
      isOn && !target && definition?.type === "stdio" && leadsHere && definition.args.includes("--turn-on");
    const isSuperseded = !isLeftToAgent && (leadsHere || taken.has(name) || withheld.has(name));
    const isUnwanted = !isSelected(name) || sources.strictMcpConfig || server.isHidden || server.isDenied;
    const needsBridge =
      server.isContested || restrictions.concerns({ name: standsFor ?? name, scope: "cli" });
    if (!isSuperseded && !isUnwanted && !needsBridge) {
      settled.kept.push(server);
      continue;
    }
    settled.switchedOff.push(name);
    if (isSuperseded || isUnwanted || server.isOff) continue;
    const obstacle = losses[0]
      ? `${losses[0].path}: ${losses[0].reason}`
      : leadsHere
        ? "our entry for it is disabled"
        : !isOn && "mcp.enabled is false";
    if (definition && !obstacle) settled.adopted.set(name, asTheAgentRunsIt(definition, planning));
    else {
      const why = server.isContested ? "a project's file would add to it" : "it would go around your policy";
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

/** It goes on getting the variables that the agent would have given it. */
function asTheAgentRunsIt(definition: ServerDefinition, { adapter }: Planning): ServerDefinition {
  const getsAll = definition.type === "stdio" && clientFormat(adapter.format).serverEnv !== "named";
  return getsAll ? { ...definition, inheritEnv: true } : definition;
}

function reportUnmatched(names: readonly string[], { selection = [], warn }: Planning): void {
  for (const pattern of selection.filter((each) => !names.some((name) => matchesPattern(each, name))))
    warn(`servers: there is no server named "${pattern}". ${didYouMean(pattern, names) ?? ""}`.trim());
}
