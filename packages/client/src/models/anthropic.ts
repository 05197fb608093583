import { matchesPattern } from "@mcpyard/core/names";
import type { CallToolResult } from "@modelcontextprotocol/client";
import { type MediaOptions, USUAL_MEDIA } from "./media.js";
import { ERROR_PREFIX, type ModelPart, toModelResult } from "./result.js";
import { type CallableTool, fitTool } from "./tools.js";

type ImageType = "image/png" | "image/jpeg" | "image/gif" | "image/webp";

/** The `tools` of the `toolRunner` of Anthropic's SDK. Its `messages.create` takes them too. */
export function forAnthropic(tools: readonly CallableTool[], options: MediaOptions = {}) {
  return tools.map(fitTool).map(({ name, description, schema, call }) => ({
    name,
    description,
    input_schema: schema,
    parse: (args: unknown) => args,
    async run(args: unknown, context?: { signal?: AbortSignal | null }) {
      const result = await call(args, context?.signal);
      if (!result.isError) return toAnthropicResult(result, options).content;
      // The runner puts the prefix back.
      throw new Error(toModelResult(result).text?.slice(ERROR_PREFIX.length), { cause: result });
    },
  }));
}

/** The `content` and `is_error` of a `tool_result` block, for a loop of your own. */
export function toAnthropicResult(result: CallToolResult, options: MediaOptions = {}) {
  const accepts = USUAL_MEDIA.filter(
    (type) => options.accepts?.some((one) => matchesPattern(one, type)) ?? true,
  );
  const { parts, isError } = toModelResult(result, { ...options, accepts });
  return { content: parts.map(asBlock), is_error: isError };
}

function asBlock(part: ModelPart) {
  if (part.type === "text") return part;
  const source = { type: "base64" as const, data: part.data };
  return part.type === "image"
    ? { type: "image" as const, source: { ...source, media_type: part.mediaType as ImageType } }
    : { type: "document" as const, source: { ...source, media_type: "application/pdf" as const } };
}
