import { errorMessage, parseExact } from "@mcpyard/core";
import { fileNameOf, type MediaOptions } from "./media.js";
import { type ModelPart, toModelResult } from "./result.js";
import { type CallableTool, type FittedTool, failure, fitTool } from "./tools.js";

/**
 * The `tools` of an `Agent` of the OpenAI Agents SDK. They do not pass through its `tool()`, which would
 * give `a-b` and `a_b` one name.
 */
export function forOpenAiAgents(tools: readonly CallableTool[], options: MediaOptions = {}) {
  return tools.map(fitTool).map((tool) => ({
    type: "function" as const,
    name: tool.name,
    description: tool.description,
    // Its type demands this key, and the schema's own value wins.
    parameters: { additionalProperties: true as const, ...tool.schema },
    strict: false,
    needsApproval: async () => false,
    isEnabled: async () => true,
    async invoke(_context: unknown, json: string, details?: { signal?: AbortSignal }) {
      const { text, parts } = toModelResult(await callWithJson(tool, json, details?.signal), options);
      return text ?? parts.map(asOutput);
    },
  }));
}

function callWithJson({ call }: FittedTool, json: string, signal: AbortSignal | undefined) {
  try {
    return call(parseExact(json.trim() || "{}"), signal);
  } catch (error) {
    return failure(`The arguments are not JSON: ${errorMessage(error)}`);
  }
}

function asOutput(part: ModelPart) {
  if (part.type === "text") return part;
  const { data, mediaType } = part;
  return part.type === "image"
    ? { type: "image" as const, image: { data, mediaType } }
    : { type: "file" as const, file: { data, mediaType, filename: fileNameOf(mediaType) } };
}
