import { explainError, isRecord } from "@mcpyard/core";
import type { CallToolResult, Tool } from "@modelcontextprotocol/client";
import { isVisibleTo } from "../catalogue/catalogue.js";
import type { YardTool } from "../catalogue/directory.js";
import type { ListOptions } from "../discovery.js";
import type { CallOptions } from "../options.js";
import type { Yard } from "../yard.js";
import { fitSchema, type ModelSchema } from "./schema.js";

/** A tool that can be called, such as one of `modelTools` or of `createAgentTools`. */
export interface CallableTool {
  readonly name: string;
  readonly description: string;
  readonly inputSchema: Tool["inputSchema"];
  /** Takes the model's arguments unchecked. It never rejects: a failure is a result with `isError`. */
  handler(args: unknown, options?: CallOptions): Promise<CallToolResult>;
}

/** Which tools to list, and how to call them. */
export interface ModelToolOptions extends ListOptions {
  /** For every call of these tools, such as the `caller` and the `ask` of one user. Tools denied to that caller are left out. */
  call?: CallOptions;
}

/** The yard's tools that are meant for a model, each with its handler. List again to see changes. */
export async function modelTools(yard: Yard, options: ModelToolOptions = {}): Promise<CallableTool[]> {
  const { oversight } = yard;
  const isOffered = ({ server, tool, annotations }: YardTool) =>
    oversight.offers(options.call?.caller, server, { name: tool, annotations });
  const tools = (await yard.listTools(options)).filter(
    (tool) => isVisibleTo("model", tool) && isOffered(tool),
  );
  return tools.map(({ name, title, description, inputSchema }) => ({
    name,
    description: description || title || "",
    inputSchema,
    async handler(args, own) {
      const given = args ?? {};
      if (!isRecord(given)) return failure("The arguments must be a JSON object");
      const signals = [options.call?.signal, own?.signal].filter((signal) => signal !== undefined);
      // Its own for each call: Node warns when eleven parallel calls listen to a run's one signal.
      const signal = AbortSignal.any(signals);
      const call = { ...options.call, ...own, signal };
      return yard
        .callTool(name, given, call)
        .catch((error) => failure(explainError(oversight.errorFor(call.caller, error), yard.options.app)));
    },
  }));
}

export function failure(text: string): CallToolResult {
  return { content: [{ type: "text", text }], isError: true };
}

/** A tool whose schema every model API takes. */
export interface FittedTool {
  readonly name: string;
  readonly description: string;
  readonly schema: ModelSchema;
  /** Takes arguments by that schema. It never rejects. */
  call(args: unknown, signal?: AbortSignal | null): Promise<CallToolResult>;
}

/** For a model API that has no adapter here. One odd schema would otherwise make it refuse every request. */
export function fitTool(tool: CallableTool): FittedTool {
  const { schema, ownNames } = fitSchema(tool.inputSchema);
  const asOwn = (args: Record<string, unknown>) =>
    Object.fromEntries(Object.entries(args).map(([name, value]) => [ownNames.get(name) ?? name, value]));
  return {
    name: tool.name,
    description: tool.description.toWellFormed(),
    schema,
    call: (args, signal) =>
      tool.handler(ownNames.size > 0 && isRecord(args) ? asOwn(args) : args, signal ? { signal } : {}),
  };
}
