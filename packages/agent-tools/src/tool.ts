import type { CallOptions, Yard, YardTool } from "@mcpyard/client";
import { explainError } from "@mcpyard/core";
import * as z from "zod/mini";
import english from "zod/v4/locales/en.js";
import type { Ask } from "./permission.js";

/** An MCP tool result: `content`, and maybe `structuredContent` and `isError`. */
export type ToolResult = Awaited<ReturnType<Yard["callTool"]>>;

export interface ToolContext extends CallOptions {
  /** Asks the person behind this call. Default: the `ask` that the tools were made with. */
  ask?: Ask;
}

/** A tool for any model API. */
export interface AgentTool {
  readonly name: string;
  readonly description: string;
  /** JSON Schema. */
  readonly inputSchema: YardTool["inputSchema"];
  readonly annotations: YardTool["annotations"];
  /** Takes the model's arguments unchecked. It never rejects: a failure is a result with `isError`. */
  handler(args: unknown, context?: ToolContext): Promise<ToolResult>;
}

/** How long a tool waits for a server that has yet to list. */
export const LISTING_WAIT_MS = 10_000;

export const serverArgument = (description: string) => z.optional(z.string().check(z.describe(description)));

export function agentTool<Input extends z.ZodMiniType>(
  spec: Omit<AgentTool, "inputSchema" | "handler"> & { input: Input },
  run: (args: z.output<Input>, context: ToolContext) => Promise<ToolResult>,
): AgentTool {
  const { input, ...described } = spec;
  const { $schema: _, ...inputSchema } = z.toJSONSchema(input, { io: "input" });
  return {
    ...described,
    inputSchema: inputSchema as AgentTool["inputSchema"],
    async handler(args, context = {}) {
      const parsed = z.safeParse(input, args ?? {}, { error: describeIssue });
      if (!parsed.success)
        return failure(`Invalid arguments for ${spec.name}:\n${z.prettifyError(parsed.error)}`);
      return run(parsed.data, context).catch((error) => failure(explainError(error)));
    },
  };
}

const describeIssue = english().localeError;

/** The same value as text and as structure, since an agent shows its model only one of them. */
export function report(value: Record<string, unknown>): ToolResult {
  const text = JSON.stringify(value);
  return { content: [{ type: "text", text }], structuredContent: JSON.parse(text) };
}

function failure(text: string): ToolResult {
  return { content: [{ type: "text", text }], isError: true };
}
