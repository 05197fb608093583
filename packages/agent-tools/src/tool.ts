import type { CallOptions, Yard, YardTool } from "@mcpyard/client";
import { parseExact, stringifyExact } from "@mcpyard/core";
import { errorResult, structuredResult, type ToolDefinition } from "@mcpyard/server-kit/tool";
import * as z from "zod/mini";
import { explainToModel } from "./for-model.js";

/** An MCP tool result: `content`, and maybe `structuredContent` and `isError`. */
export type ToolResult = Awaited<ReturnType<Yard["callTool"]>>;

/** A tool for any model API. */
export interface AgentTool {
  readonly name: string;
  readonly description: string;
  /** JSON Schema. */
  readonly inputSchema: YardTool["inputSchema"];
  readonly annotations: YardTool["annotations"];
  /** Takes the model's arguments unchecked. It never rejects: a failure is a result with `isError`. */
  handler(args: unknown, options?: CallOptions): Promise<ToolResult>;
}

export type Definition = ToolDefinition<CallOptions, ToolResult>;

/** How long a tool waits for a server that has yet to list. */
export const LISTING_WAIT_MS = 10_000;

export const serverArgument = (description: string) => z.optional(z.string().check(z.describe(description)));

/** The same tool, with each call passing the yard's steps. */
export function throughChain(yard: Yard, { listing, run }: Definition): Definition {
  return {
    listing,
    run: (args, options) => yard.callAgentTool(listing, args, options, async (sent) => run(sent, options)),
  };
}

export function asAgentTool(yard: Yard, { listing, run }: Definition, defaults: CallOptions): AgentTool {
  const { name, description = "", inputSchema, annotations } = listing;
  return {
    name,
    description,
    inputSchema,
    annotations,
    async handler(args, options) {
      try {
        return await run((args ?? {}) as Record<string, unknown>, {
          ...options,
          ask: options?.ask ?? defaults.ask,
        });
      } catch (error) {
        // Whoever is given `McpConfig` may read the config, and so why a change to it was refused.
        return errorResult(explainToModel(error, yard, (name !== "McpConfig" && options) || {}));
      }
    },
  };
}

/** A result without the keys that have no value. */
export function report(value: Record<string, unknown>): ToolResult {
  const text = stringifyExact(value);
  return structuredResult(parseExact(text) as Record<string, unknown>, text);
}

/** Whether the rules for the caller let it see a tool. */
export function isOffered(
  yard: Yard,
  { caller }: CallOptions,
  { server, tool, annotations }: Pick<YardTool, "server" | "tool" | "annotations">,
): boolean {
  return yard.oversight.offers(caller, server, { name: tool, annotations });
}
