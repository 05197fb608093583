import type { CallToolResult } from "@modelcontextprotocol/client";
import { fileNameOf, type MediaOptions, USUAL_IMAGES } from "./media.js";
import { type ModelPart, toModelResult } from "./result.js";
import type { ModelSchema } from "./schema.js";
import { type CallableTool, fitTool } from "./tools.js";

/** The two classes of `langchain` that its tools are made of. */
export interface LangChainClasses<Tool> {
  DynamicStructuredTool: new (fields: {
    name: string;
    description: string;
    schema: ModelSchema;
    verboseParsingErrors: boolean;
    func(
      args: unknown,
      runManager?: unknown,
      config?: { signal?: AbortSignal; toolCall?: { id?: string } },
    ): Promise<unknown>;
  }) => Tool;
  ToolMessage: new (fields: {
    name: string;
    tool_call_id: string;
    status: "success" | "error";
    content: string | { type: string; [key: string]: unknown }[];
    artifact: CallToolResult;
  }) => unknown;
}

/** LangChain's tools. Each answers with a `ToolMessage`, whose `artifact` is the server's own result. */
export function forLangChain<Tool>(
  tools: readonly CallableTool[],
  options: MediaOptions & LangChainClasses<Tool>,
): Tool[] {
  // Its OpenAI models would be sent a PDF's base64 as text.
  const { DynamicStructuredTool, ToolMessage, accepts = USUAL_IMAGES } = options;
  return tools.map(fitTool).map(
    ({ name, description, schema, call }) =>
      new DynamicStructuredTool({
        name,
        description,
        schema,
        verboseParsingErrors: true,
        async func(args, _, config) {
          const artifact = await call(args, config?.signal);
          const { text, parts, isError } = toModelResult(artifact, { ...options, accepts });
          return new ToolMessage({
            name,
            tool_call_id: config?.toolCall?.id ?? "",
            status: isError ? "error" : "success",
            content: text ?? parts.map(asBlock),
            artifact,
          });
        },
      }),
  );
}

function asBlock(part: ModelPart) {
  if (part.type === "text") return part;
  const { type, data, mediaType: mimeType } = part;
  if (type === "image") return { type, data, mimeType };
  if (mimeType.startsWith("audio/")) return { type: "audio", data, mimeType };
  return { type, data, mimeType, metadata: { filename: fileNameOf(mimeType) } };
}
