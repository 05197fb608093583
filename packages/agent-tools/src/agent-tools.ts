import type { Yard } from "@mcpyard/client";
import type { ChangeHooks } from "./changes.js";
import { callTools } from "./deferred-call.js";
import { mcpConfigTool } from "./mcp-config.js";
import type { PermissionOptions } from "./permission.js";
import { refreshTool } from "./refresh.js";
import { listResourcesTool, readResourceTool } from "./resources.js";
import { searchTool } from "./search.js";
import type { AgentTool } from "./tool.js";
import { asAgentTool, throughChain } from "./tool.js";

/** Which agent tools to make, and who allows their changes. */
export interface AgentToolOptions extends PermissionOptions, ChangeHooks {
  /** Adds `SearchMcpTools`, `CallMcpTool` and `CallReadOnlyMcpTool`, for a host that does not show its model every tool. */
  defer?: boolean;
  /** Which servers those reach. Default: all. */
  isSearched?(server: string): boolean;
}

/** The tools with which an agent manages and reaches a yard's servers. */
export function createAgentTools(yard: Yard, options: AgentToolOptions = {}): AgentTool[] {
  const { defer, isSearched = () => true } = options;
  const own = [
    mcpConfigTool(yard, options),
    refreshTool(yard),
    listResourcesTool(yard),
    readResourceTool(yard),
    ...(defer ? [searchTool(yard, isSearched)] : []),
  ];
  const all = [...own.map((tool) => throughChain(yard, tool)), ...(defer ? callTools(yard, isSearched) : [])];
  return all.map((tool) => asAgentTool(yard, tool, { ask: options.ask ?? yard.options.ask }));
}
