import { didYouMean, explainError, printable } from "@mcpyard/core";
import {
  type CallToolResult,
  type InputRequiredResult,
  ProtocolError,
  ProtocolErrorCode,
  type Tool,
} from "@modelcontextprotocol/server";
import { type $ZodType, type output, prettifyError, safeParse, toJSONSchema } from "zod/v4/core";
import type { Call } from "./call.js";
import type { ToolSource } from "./definition.js";

type Outcome = CallToolResult | InputRequiredResult;

/** One tool of a fixed list. Write it by hand when its schema is JSON already; `run` then checks the arguments. */
export interface ToolDefinition {
  readonly listing: Tool;
  run(args: Record<string, unknown>, call: Call): Outcome | Promise<Outcome>;
}

export interface ToolOptions<Input extends $ZodType> extends Omit<Tool, "inputSchema" | "outputSchema"> {
  input: Input;
  /** The shape of `structuredContent`, for the listing. */
  output?: $ZodType;
  run(args: output<Input>, call: Call): Outcome | Promise<Outcome>;
}

/** A tool whose arguments a zod schema describes and checks. */
export function defineTool<Input extends $ZodType>(options: ToolOptions<Input>): ToolDefinition {
  const { input, output, run, ...described } = options;
  return {
    listing: {
      ...described,
      inputSchema: toJSONSchema(input, { io: "input" }) as Tool["inputSchema"],
      ...(output && { outputSchema: toJSONSchema(output) as Tool["outputSchema"] }),
    },
    run(args, call) {
      const parsed = safeParse(input, args);
      if (parsed.success) return run(parsed.data, call);
      return errorResult(`Invalid arguments for ${described.name}:\n${prettifyError(parsed.error)}`);
    },
  };
}

/** Lists tools in the order given. What a tool throws becomes an `isError` result, unless it is a `ProtocolError`. */
export function toolSource(tools: readonly ToolDefinition[]): Required<ToolSource> {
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
        return errorResult(explainError(error));
      }
    },
  };
}

/** A result that is complete both as text and as structure, since agents show the model only one of them. */
export function structuredResult(
  value: Record<string, unknown>,
  text = JSON.stringify(value),
): CallToolResult {
  return { content: [{ type: "text", text }], structuredContent: value };
}

/** A failure that the model should read. */
export function errorResult(text: string): CallToolResult {
  return { content: [{ type: "text", text }], isError: true };
}
