import type { CallToolResult } from "@modelcontextprotocol/client";
import type { MediaOptions } from "./media.js";
import { type ModelPart, toModelResult } from "./result.js";
import type { ModelSchema } from "./schema.js";
import { type CallableTool, fitTool } from "./tools.js";

/** What the Vercel AI SDK's tools are made with. */
export interface AiSdkOptions<Schema> extends MediaOptions {
  /** The function of that name in `ai`. */
  jsonSchema(schema: ModelSchema): Schema;
}

/** The `tools` of the Vercel AI SDK 7, for `generateText`, `streamText` and agents. */
export function forAiSdk<Schema>(tools: readonly CallableTool[], options: AiSdkOptions<Schema>) {
  return toolSet(tools, options, ({ data, mediaType }) => ({
    type: "file" as const,
    data: { type: "data" as const, data },
    mediaType,
  }));
}

/** The same for version 6, the last for Node 20, which spells images in another way. */
export function forAiSdk6<Schema>(tools: readonly CallableTool[], options: AiSdkOptions<Schema>) {
  return toolSet(tools, options, (part) =>
    part.type === "image"
      ? { ...part, type: "image-data" as const }
      : { ...part, type: "file-data" as const },
  );
}

/** Version 6 shows the model an error's message, and version 7 its `toString()`. */
class ToolFailure extends Error {
  override toString(): string {
    return this.message;
  }
}

function toolSet<Schema, Media>(
  tools: readonly CallableTool[],
  options: AiSdkOptions<Schema>,
  asMedia: (part: Exclude<ModelPart, { type: "text" }>) => Media,
) {
  const entries = tools.map(fitTool).map(({ name, description, schema, call }) => {
    const tool = {
      type: "dynamic" as const,
      description,
      inputSchema: options.jsonSchema(schema),
      // OpenAI would otherwise make the model fill in every optional argument.
      strict: false,
      async execute(args: unknown, { abortSignal }: { abortSignal?: AbortSignal }) {
        const result = await call(args, abortSignal);
        if (result.isError) throw new ToolFailure(toModelResult(result).text, { cause: result });
        return result;
      },
      toModelOutput({ output }: { output: unknown }) {
        const { text, parts } = toModelResult(output as CallToolResult, options);
        if (text !== undefined) return { type: "text" as const, value: text };
        const value = parts.map((part) => (part.type === "text" ? part : asMedia(part)));
        return { type: "content" as const, value };
      },
    };
    return [name, tool] as const;
  });
  return Object.fromEntries(entries);
}
