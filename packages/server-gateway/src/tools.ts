import { type AgentTool, createAgentTools } from "@mcpyard/agent-tools";
import { type Caller, type CallOptions, isVisibleTo, type YardTool } from "@mcpyard/client";
import { explainError, printable, YardError } from "@mcpyard/core";
import { legalName } from "@mcpyard/core/names";
import { type Call, errorResult, type ToolSource } from "@mcpyard/server-kit";
import type { CallToolRequest, CallToolResult, Tool } from "@modelcontextprotocol/server";
import { pageOfTool, showsApps, type Views, withPage } from "./apps.js";
import type { GatewayOptions } from "./options.js";
import { pageOf } from "./page.js";
import { asProtocolError, refusalOf, relayed } from "./relay.js";
import type { ResourceRoutes } from "./resource-routes.js";
import type { Tasks } from "./tasks.js";
import { connectionsOf, errorFor, listFor, type Upstream } from "./upstream.js";

const ALWAYS_LOAD = "anthropic/alwaysLoad";

export function gatewayTools(
  upstream: Upstream,
  { routes, views, tasks }: { routes: ResourceRoutes; views: Views; tasks: Tasks },
  options: GatewayOptions,
): ToolSource {
  const { yard, clients, serves, bridged } = upstream;
  const { app } = yard.options;
  const agentTools = bridged ? [] : createAgentTools(yard, { ...options, isSearched: serves });
  const own = new Map(agentTools.map((tool) => [tool.name, tool]));
  // A guest would be the one to answer the question for a yes.
  const forGuests = new Map([...own].filter(([name]) => options.permissionMode || name !== "McpConfig"));
  const ownFor = (call: Call) => (clients.isGuest(call) ? forGuests : own);
  /** A client that shows no views would give their tools to its model. Behind its own bridge, that is its business. */
  const isShown = (tool: Tool, call: Call) =>
    isVisibleTo("model", tool) || showsApps(call.capabilities) || (bridged && clients.isSole);

  function present({ server, tool: ownName, ...listed }: YardTool): Tool {
    if (bridged) listed.name = ownName;
    const page = pageOfTool(listed);
    const tool = page === undefined ? listed : withPage(listed, routes.shown(server, page));
    const alwaysLoad = yard.findConnection(server)?.server.definition.alwaysLoad;
    return alwaysLoad ? { ...tool, _meta: { ...tool._meta, [ALWAYS_LOAD]: true } } : tool;
  }

  function send({ name, arguments: args }: CallToolRequest["params"], call: Call, callOptions: CallOptions) {
    if (bridged) return bridged().callTool(name, args, callOptions);
    const agentTool = ownFor(call).get(name);
    if (agentTool) return agentTool.handler(args, callOptions);
    const known = yard.findTool(name);
    // Beside bridges, this would be a way round the agent's own rules for them.
    const isElsewhere = known
      ? !serves(known.server)
      : yard.connections().some((one) => !serves(one.name) && name.startsWith(`${legalName(one.name)}_`));
    if (isElsewhere)
      throw new YardError("TOOL_UNKNOWN", `No tool is named "${printable(name.slice(0, 200))}" here`);
    if (known && !isShown(known, call))
      throw new YardError("TOOL_UNAVAILABLE", `"${printable(name)}" is only for its server's own view`);
    const ofView =
      !known &&
      showsApps(call.capabilities) &&
      views.serverOf(name, callOptions.caller as Caller, connectionsOf(upstream));
    return (ofView || yard).callTool(name, args, callOptions);
  }

  async function relay(
    params: CallToolRequest["params"],
    call: Call,
    callOptions: CallOptions,
  ): Promise<CallToolResult> {
    try {
      const result = await send(params, call, callOptions);
      if (bridged) return result;
      const name = /^Call(ReadOnly)?McpTool$/.test(params.name) ? `${params.arguments?.name}` : params.name;
      const server = yard.findTool(name)?.server;
      if (server !== undefined) routes.noteLinks(server, result.content);
      return result;
    } catch (error) {
      throw errorFor(upstream, call, error);
    }
  }

  return {
    list: relayed(upstream, async ({ cursor }, call) => {
      const { items, ttlMs } = await listFor(upstream, call, "tools", (listing) => yard.listTools(listing));
      const caller = clients.callerOf(call);
      const isOffered = ({ server, tool, annotations }: YardTool) =>
        yard.oversight.offers(caller, server, { name: tool, annotations });
      const theirs = items.filter((tool) => isShown(tool, call) && isOffered(tool)).map(present);
      const shown = options.defer ? theirs.filter((tool) => tool._meta?.[ALWAYS_LOAD] === true) : theirs;
      const offered = [...ownFor(call).values()]
        .map(describe)
        .filter((tool) => yard.oversight.offersAgentTool(tool, caller));
      return pageOf("tools", [...offered, ...shown], cursor, ttlMs);
    }),
    find: (name) =>
      bridged
        ? connectionsOf(upstream)[0]?.catalogue.tools?.find((tool) => tool.name === name)
        : yard.findTool(name),
    async call(params, call) {
      try {
        const result = tasks.run(call, clients.optionsFor(call, params), (all) => relay(params, call, all));
        return (await result) as CallToolResult;
      } catch (error) {
        const refusal = asProtocolError(error, app);
        if (refusal) throw refusal;
        // An older client that has asked for a task can take nothing else as a result.
        if (params.task) throw refusalOf(error, app);
        return errorResult(explainError(error, app));
      }
    },
  };
}

function describe({ handler: _, ...tool }: AgentTool): Tool {
  return tool;
}
