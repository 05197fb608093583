import { type AgentTool, createAgentTools } from "@mcpyard/agent-tools";
import type { YardTool } from "@mcpyard/client";
import { explainError } from "@mcpyard/core";
import { type Call, errorResult, type ToolSource } from "@mcpyard/server-kit";
import type { CallToolRequest, CallToolResult, Tool } from "@modelcontextprotocol/server";
import type { GatewayOptions } from "./options.js";
import { pageOf } from "./page.js";
import { asProtocolError, optionsFor } from "./relay.js";
import type { ResourceRoutes } from "./resource-routes.js";
import type { Upstream } from "./upstream.js";

const ALWAYS_LOAD = "anthropic/alwaysLoad";

export function gatewayTools(
  upstream: Upstream,
  routes: ResourceRoutes,
  options: GatewayOptions,
): ToolSource {
  const { yard, listing, bridged } = upstream;
  const own = new Map((bridged ? [] : createAgentTools(yard, options)).map((tool) => [tool.name, tool]));

  // Whoever calls over HTTP may not be the owner, and would be the one to answer the question for a yes.
  const forCallers = new Map([...own].filter(([name]) => options.permissionMode || name !== "McpConfig"));
  const ownFor = ({ transport }: Call) => (transport === "http" ? forCallers : own);

  function present({ server, tool: ownName, ...tool }: YardTool): Tool {
    if (bridged) tool.name = ownName;
    const alwaysLoad = yard.findConnection(server)?.server.definition.alwaysLoad;
    return alwaysLoad ? { ...tool, _meta: { ...tool._meta, [ALWAYS_LOAD]: true } } : tool;
  }

  async function relay(params: CallToolRequest["params"], call: Call): Promise<CallToolResult> {
    const { name, arguments: args } = params;
    const callOptions = optionsFor(call, params);
    const agentTool = ownFor(call).get(name);
    const result = await (agentTool
      ? agentTool.handler(args, callOptions)
      : (bridged?.() ?? yard).callTool(name, args, callOptions));
    const server = yard.findTool(name === "CallMcpTool" ? `${args?.name}` : name)?.server;
    if (server !== undefined) routes.noteLinks(server, result.content);
    return result;
  }

  return {
    async list({ cursor }, call) {
      const theirs = (await yard.listTools(listing)).map(present);
      const shown = options.defer ? theirs.filter((tool) => tool._meta?.[ALWAYS_LOAD] === true) : theirs;
      const offered = [...ownFor(call).values()]
        .map(describe)
        .filter((tool) => yard.oversight.offersAgentTool(tool));
      return pageOf("tools", [...offered, ...shown], cursor);
    },
    find: (name) =>
      bridged
        ? yard.connections()[0]?.catalogue.tools?.find((tool) => tool.name === name)
        : yard.findTool(name),
    call: (params, call) =>
      relay(params, call).catch((error) => {
        const refusal = asProtocolError(error, yard.options.app);
        if (refusal) throw refusal;
        return errorResult(explainError(error, yard.options.app));
      }),
  };
}

function describe({ handler: _, ...tool }: AgentTool): Tool {
  return tool;
}
