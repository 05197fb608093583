import { isUtf8 } from "node:buffer";
import { MIMEType } from "node:util";
import { errorMessage, quietly, YardError } from "@mcpyard/core";
import type { CallToolResult } from "@modelcontextprotocol/server";
import { decompressed, tooLarge } from "./encoding.js";

const MAX_RESPONSE_BYTES = 64 * 1024 * 1024;
const MAX_ERROR_BYTES = 8 * 1024;
const MAX_READ_OF_ERROR = 64 * 1024;

/** A 2xx response as a tool's result. Any other throws, with the start of its body. */
export async function resultOf(
  response: Response,
  origin: string,
  mask: (text: string) => string,
): Promise<CallToolResult> {
  const { ok, headers } = response;
  const sent = await readUpTo(response, ok ? MAX_RESPONSE_BYTES : MAX_READ_OF_ERROR);
  if (!ok) {
    const status = `HTTP ${response.status} ${response.statusText}`.trimEnd();
    const body = await decompressed(sent, headers, MAX_RESPONSE_BYTES).catch(errorMessage);
    // Masked before it is cut, or the cut could leave half of a secret.
    const text = mask(body.slice(0, MAX_READ_OF_ERROR).toString());
    throw new YardError(
      "HTTP_ERROR",
      `${status}\n${Buffer.from(text).toString("utf8", 0, MAX_ERROR_BYTES)}`.trimEnd(),
    );
  }
  if (sent.length > MAX_RESPONSE_BYTES) throw tooLarge(MAX_RESPONSE_BYTES);
  const bytes = await decompressed(sent, headers, MAX_RESPONSE_BYTES);
  const type = mediaType(response.headers.get("content-type"));
  const mimeType = type?.essence;
  // Models read SVG as text, and take no such picture.
  if (mimeType?.startsWith("image/") && mimeType !== "image/svg+xml") {
    return { content: [{ type: "image", mimeType, data: bytes.toString("base64") }] };
  }
  const text = decode(bytes, type?.params.get("charset")) ?? (isUtf8(bytes) ? bytes.toString() : undefined);
  if (text !== undefined) return { content: [{ type: "text", text }] };
  return {
    content: [{ type: "resource", resource: { uri: origin, mimeType, blob: bytes.toString("base64") } }],
  };
}

/** The body, cut short once it is over `limit`. */
async function readUpTo(response: Response, limit: number): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > limit) break;
  }
  return Buffer.concat(chunks);
}

function mediaType(header: string | null): MIMEType | undefined {
  return quietly(() => new MIMEType(header ?? ""));
}

function decode(bytes: Buffer, charset: string | null | undefined): string | undefined {
  return charset ? quietly(() => new TextDecoder(charset, { ignoreBOM: true }).decode(bytes)) : undefined;
}
