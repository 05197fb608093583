import type { Yard, YardTool } from "@mcpyard/client";
import { defineTool } from "@mcpyard/server-kit/tool";
import * as z from "zod/mini";
import { callToolFor, isReachable, type ServerTest } from "./deferred-call.js";
import type { ToolIndex } from "./ranking/tool-index.js";
import { type Definition, isOffered, LISTING_WAIT_MS, report, serverArgument } from "./tool.js";

export function searchTool(yard: Yard, isSearched: ServerTest): Definition {
  const spec = {
    name: "SearchMcpTools",
    description:
      "Finds tools of the connected MCP servers, which are not listed here, and returns their input schemas. " +
      "Search before deciding that something cannot be done. Then use the tool that a result names in callWith.",
    input: z.strictObject({
      query: z
        .string()
        .check(z.describe("A few words for what the tool does, or its name. Empty for any tool.")),
      server: serverArgument("Only this server's tools."),
      limit: z.optional(z.int().check(z.gte(1), z.lte(50), z.describe("Default: 8."))),
    }),
    annotations: { readOnlyHint: true, openWorldHint: false },
  };
  // One for all servers and one for a single server, so that neither kind of search undoes the other's.
  const [indexOfAll, indexOfOne] = [keptIndex(), keptIndex()];
  return defineTool({
    ...spec,
    run: async ({ query, server, limit = 8 }, call) => {
      const listed = await yard.listTools({ server, waitMs: LISTING_WAIT_MS });
      const all = listed.filter((tool) => isReachable(tool, isSearched));
      const index = await (server === undefined ? indexOfAll : indexOfOne)(all);
      const found = index.search(query).filter((tool) => isOffered(yard, call, tool));
      const tools = found.slice(0, limit).map(({ name, server, description, inputSchema, annotations }) => ({
        name,
        server,
        description,
        inputSchema,
        annotations,
        callWith: callToolFor({ annotations }),
      }));
      const servers =
        tools.length === 0
          ? yard
              .connections()
              .map(({ name }) => name)
              .filter(isSearched)
          : undefined;
      return report({ tools, matches: found.length, servers });
    },
  });
}

function keptIndex(): (tools: YardTool[]) => Promise<ToolIndex> {
  let kept: { tools: YardTool[]; index: Promise<ToolIndex> } | undefined;
  return (tools) => {
    // The catalogue gives the same objects until it changes.
    if (kept?.tools.length !== tools.length || kept.tools.some((tool, at) => tool !== tools[at]))
      kept = {
        tools,
        index: import("./ranking/tool-index.js").then(({ ToolIndex }) => new ToolIndex(tools)),
      };
    return kept.index;
  };
}
