// Defining a tool loads nothing of the SDK, so that a host can hand the same tool to a model API.
import type { CallToolResult, InputRequiredResult, Tool } from "@modelcontextprotocol/server";
import { type $ZodType, type output, prettifyError, safeParse, toJSONSchema } from "zod/v4/core";
import english from "zod/v4/locales/en.js";
import type { Call } from "./call.js";

type Outcome = CallToolResult | InputRequiredResult;

/** One tool of a fixed list. Write it by hand when its schema is JSON already; `run` then checks the arguments. */
export interface ToolDefinition<Context = Call, Result = Outcome> {
  readonly listing: Tool;
  run(
    args: Record<string, unknown>,
    call: Context,
  ): Result | CallToolResult | Promise<Result | CallToolResult>;
}

/** `structuredResult` keeps the literal types of its value, and with them `readonly`. */
type Frozen<T> = T extends object ? { readonly [Key in keyof T]: Frozen<T[Key]> } : T;

/** What a tool with an `output` may answer: that structure, an error, or a request for input. */
type Shaped<Output extends $ZodType> =
  | (CallToolResult & ({ structuredContent: Frozen<output<Output>> } | { isError: true }))
  | InputRequiredResult;

/** A tool's listing, its schemas and its code. */
export interface ToolOptions<Input extends $ZodType, Context = Call, Result = Outcome>
  extends Omit<Tool, "inputSchema" | "outputSchema"> {
  input: Input;
  /** The shape of `structuredContent`, for the listing and for the type of what `run` returns. */
  output?: $ZodType;
  run(args: output<Input>, call: Context): Result | Promise<Result>;
}

/** `zod/mini` loads no messages, and without them every fault is just "Invalid input". */
const IN_ENGLISH = { error: english().localeError };

/** A tool whose arguments a zod schema describes and checks. */
export function defineTool<Input extends $ZodType, Context = Call, Result extends Outcome = Outcome>(
  options: ToolOptions<Input, Context, Result> & { output?: undefined },
): ToolDefinition<Context, Result>;
/** A tool whose arguments and structured result zod schemas describe. */
export function defineTool<Input extends $ZodType, Output extends $ZodType, Context = Call>(
  options: ToolOptions<Input, Context, Shaped<NoInfer<Output>>> & { output: Output },
): ToolDefinition<Context>;
export function defineTool(options: ToolOptions<$ZodType, unknown>): ToolDefinition<unknown> {
  const { input, output, run, ...described } = options;
  // It names the protocol's default dialect, and some model APIs refuse the key.
  const { $schema: _, ...inputSchema } = toJSONSchema(input, { io: "input" });
  return {
    listing: {
      ...described,
      inputSchema: inputSchema as Tool["inputSchema"],
      ...(output && { outputSchema: toJSONSchema(output) as Tool["outputSchema"] }),
    },
    run(args, call) {
      const parsed = safeParse(input, args, IN_ENGLISH);
      if (parsed.success) return run(parsed.data, call);
      return errorResult(`Invalid arguments for ${described.name}:\n${prettifyError(parsed.error)}`);
    },
  };
}

/** A result that is complete both as text and as structure, since agents show the model only one of them. */
export function structuredResult<const Value extends object>(
  value: Value,
  text = JSON.stringify(value),
): CallToolResult & { structuredContent: Value } {
  return { content: [{ type: "text", text }], structuredContent: value };
}

/** A failure that the model should read. */
export function errorResult(text: string): CallToolResult & { isError: true } {
  return { content: [{ type: "text", text }], isError: true };
}
