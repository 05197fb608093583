import { clientServerName } from "@mcpyard/config/clients";
import type { McpSettings } from "@mcpyard/config/settings";
import type { ApprovedServer } from "@mcpyard/trust";
import { type AgentServers, settleAgentServers } from "./agent-servers.js";
import { configuredServers } from "./configured.js";
import type { OwnServer, Planning } from "./context.js";
import { type DirectServer, directServer } from "./direct.js";
import { adoptedSource, bridge, bridgingWith, gatewayServer, needsOf, type Reach } from "./gateway.js";
import { inTreeServers, reservedNames } from "./in-tree.js";
import { ownDefinition } from "./own-entry.js";

export interface Choice extends Pick<AgentServers, "kept" | "switchedOff"> {
  /** The in-tree ones first. */
  readonly servers: readonly (OwnServer | DirectServer)[];
  /** What a process that serves all of the bridges must see. */
  readonly reach: Reach;
}

/** The servers that an agent gets, and what becomes of those that it has by itself. */
export async function chooseServers(mcp: McpSettings, planning: Planning): Promise<Choice> {
  const { list, host, restrictions } = planning;
  const isOn = mcp.enabled !== false;
  const reserved = isOn ? reservedNames(mcp, host.app) : new Map();
  const { configured, replaced } = isOn
    ? configuredServers(reserved, planning)
    : { configured: [], replaced: new Set<string>() };
  const agents = settleAgentServers({ configured, reserved, isOn }, planning);
  const { named, unnamed } = nameServers(configured, agents, mcp, planning);

  const inTree = inTreeServers(reserved, { ...planning, mcp, replaced });
  // Rules are applied on the way to a server, so ours go behind a bridge too where one concerns them.
  const ruled = inTree.filter(restrictions.concernsOwn);
  const adopted = new Map([
    ...agents.adopted,
    ...ruled.map(
      (server) => [server.name, { ...ownDefinition(server, planning), inheritEnv: true }] as const,
    ),
  ]);
  const sources = adoptedSource(planning.sources, adopted);
  const bridging = bridgingWith(planning, sources);

  const servers: (OwnServer | DirectServer)[] = inTree.map((server) =>
    ruled.includes(server)
      ? { ...bridge(server.name, server.name, server, bridging), tools: server.tools }
      : server,
  );
  for (const [name, server] of named) {
    const chosen =
      mcp.gateway?.enabled === false
        ? await directServer(name, server, bridging)
        : bridge(name, server.name, needsOf(server, planning), bridging);
    if (chosen) servers.push(chosen);
  }
  for (const [name, definition] of agents.adopted)
    servers.push(bridge(name, name, needsOf({ name, scope: "cli", definition }, planning), bridging));

  const bridged = servers.flatMap((server) => ("args" in server && server.standsFor) || []);
  const gateway =
    named.size + unnamed.length > 0 && [...reserved].find(([, kind]) => kind === "gateway")?.[0];
  const wanted = new Set([...bridged, ...unnamed.map(({ name }) => name)]);
  // No flag turns the sync off, so a host that did so gets a fixed list too.
  const isFixed = !gateway || planning.selection !== undefined || sources.syncFromClaude === false;
  const reach: Reach = {
    sources,
    bridged,
    defer: mcp.gateway?.defer,
    only: isFixed ? [...wanted] : undefined,
    exclude: isFixed ? [] : list.approved.flatMap(({ name }) => (wanted.has(name) ? [] : name)),
  };
  if (gateway) servers.push(gatewayServer(gateway, unnamed, reach, bridging));
  const order = [...reserved.keys()];
  const rank = ({ name }: { name: string }) => (reserved.has(name) ? order.indexOf(name) : order.length);
  servers.sort((a, b) => rank(a) - rank(b));

  const injected = new Set(servers.map(({ name }) => name));
  return {
    servers,
    reach,
    kept: agents.kept.filter(({ name }) => !injected.has(name)),
    switchedOff: agents.switchedOff.filter((name) => !injected.has(name)),
  };
}

/** The name that the agent knows each server by. With `defer`, all are unnamed, behind the gateway. */
function nameServers(
  configured: readonly ApprovedServer[],
  { aliases, barred }: AgentServers,
  { gateway }: McpSettings,
  { adapter, warn }: Planning,
) {
  const nameOf = ({ name }: ApprovedServer) => clientServerName(adapter.format, name);
  const aliased = new Set(aliases.values());
  const allowed = configured.filter((server) => aliased.has(server) || !barred.has(nameOf(server)));
  if (gateway?.enabled !== false && gateway?.defer)
    return { named: new Map<string, ApprovedServer>(), unnamed: allowed };
  const named = new Map(aliases);
  // A name that had to be respelled yields to the server that really has it.
  const keepsName = (server: ApprovedServer) => Number(nameOf(server) === server.name);
  for (const server of allowed.toSorted((a, b) => keepsName(b) - keepsName(a))) {
    const name = nameOf(server);
    if (aliased.has(server)) continue;
    if (!named.has(name)) named.set(name, server);
    // Behind the gateway, the agent's rules for that name would miss it.
    else if (!aliases.has(name))
      warn(`"${server.name}" is left out: another server is "${name}" to the agent`);
  }
  return { named, unnamed: [] };
}
