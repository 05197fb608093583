import { isUtf8 } from "node:buffer";
import { counted, stringifyExact } from "@mcpyard/core";
import { matchesPattern } from "@mcpyard/core/names";
import type { CallToolResult, ContentBlock } from "@modelcontextprotocol/client";
import { isTextType, MAX_MEDIA_BYTES, type MediaOptions, mediaTypeOf, USUAL_MEDIA } from "./media.js";
import { isSpelledOut } from "./structure.js";

/** One piece of what a model is shown. `data` is base64. */
export type ModelPart =
  { type: "text"; text: string } | { type: "image" | "file"; data: string; mediaType: string };

/** A tool's result as a model should see it. */
export interface ModelResult {
  /** Never empty. An error has only text, which begins with `Error: `, as not every API can mark one. */
  parts: ModelPart[];
  /** The whole result, if it is all text. */
  text: string | undefined;
  isError: boolean;
}

export const ERROR_PREFIX = "Error: ";

/** Converts a result for any model API. What the model cannot take is named in a line of text instead. */
export function toModelResult(result: CallToolResult, options: MediaOptions = {}): ModelResult {
  const { content, structuredContent, isError = false } = result;
  // Anthropic's API refuses an error that holds anything but text.
  const media = isError ? { accepts: [] } : options;
  const pieces = content.flatMap((block) => piecesOf(block, media));
  if (structuredContent !== undefined && !isSpelledOut(structuredContent, content))
    pieces.push(stringifyExact(structuredContent));
  const parts = joinTexts(pieces);
  if (parts.length === 0)
    parts.push({ type: "text", text: isError ? "The tool failed and gave no reason." : "(no output)" });
  const [only] = parts;
  if (parts.length > 1 || only?.type !== "text") return { parts, text: undefined, isError };
  const text = isError ? ERROR_PREFIX + only.text.replace(/^error: /i, "") : only.text;
  return { parts: [{ type: "text", text }], text, isError };
}

type Piece = string | ModelPart;

function piecesOf(block: ContentBlock, options: MediaOptions): Piece[] {
  switch (block.type) {
    case "text":
      return [block.text];
    case "image":
    case "audio":
      return [mediaPiece(block.data, block.mimeType, options)];
    case "resource_link": {
      const about = [block.title ?? block.name, block.mimeType, block.description].filter(Boolean);
      return [`[Link to the resource ${block.uri}: ${about.join(", ")}]`];
    }
    case "resource": {
      const { resource } = block;
      const body = "text" in resource ? resource.text : mediaPiece(resource.blob, resource.mimeType, options);
      return [`[Resource ${resource.uri}]`, body];
    }
  }
}

function mediaPiece(base64: string, label: string | undefined, options: MediaOptions): Piece {
  const { accepts = USUAL_MEDIA, maxMediaBytes = MAX_MEDIA_BYTES } = options;
  const bytes = Buffer.from(base64, "base64");
  const mediaType = mediaTypeOf(bytes, label);
  const leftOut = (why: string) => `[Left out: ${mediaType} of ${counted(bytes.length, "byte")}, ${why}]`;
  if (Math.ceil(bytes.length / 3) * 4 > maxMediaBytes) return leftOut("which is too large");
  if (accepts.some((pattern) => matchesPattern(pattern, mediaType))) {
    // Encoded again, since APIs refuse the line breaks that some servers put in.
    const data = bytes.toString("base64");
    return { type: mediaType.startsWith("image/") ? "image" : "file", data, mediaType };
  }
  return isTextType(mediaType) && isUtf8(bytes) ? bytes.toString() : leftOut("which cannot be shown here");
}

/** APIs refuse a blank text, and half of a surrogate pair. */
function joinTexts(pieces: Piece[]): ModelPart[] {
  const parts: ModelPart[] = [];
  for (const piece of pieces) {
    const last = parts.at(-1);
    if (typeof piece !== "string") parts.push(piece);
    else if (piece.trim() === "") continue;
    else if (last?.type === "text") last.text += `\n${piece.toWellFormed()}`;
    else parts.push({ type: "text", text: piece.toWellFormed() });
  }
  return parts;
}
