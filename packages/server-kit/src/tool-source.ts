import { type App, didYouMean, explainError, printable } from "@mcpyard/core";
import { ProtocolError, ProtocolErrorCode } from "@modelcontextprotocol/server";
import type { ToolSource } from "./definition.js";
import { errorResult, type ToolDefinition } from "./tool.js";

/** Lists tools in the order given. What a tool throws becomes an `isError` result, unless it is a `ProtocolError`. */
export function toolSource(tools: readonly ToolDefinition[], app?: App): Required<ToolSource> {
  const byName = new Map(tools.map((tool) => [tool.listing.name, tool]));
  return {
    list: () => ({ tools: tools.map((tool) => tool.listing) }),
    find: (name) => byName.get(name)?.listing,
    async call({ name, arguments: args = {} }, call) {
      const tool = byName.get(name);
      if (!tool) {
        const shown = name.slice(0, 200);
        const message = `Unknown tool "${printable(shown)}". ${didYouMean(shown, byName.keys()) ?? ""}`;
        throw new ProtocolError(ProtocolErrorCode.InvalidParams, message.trimEnd());
      }
      try {
        return await tool.run(args, call);
      } catch (error) {
        if (error instanceof ProtocolError) throw error;
        return errorResult(explainError(error, app));
      }
    },
  };
}
