import type { YardError } from "@mcpyard/core";
import { LineReader } from "../session/lines.js";

export interface Limit {
  maxBytes: number;
  error(): YardError;
  /** An event was dropped from a stream, which goes on. */
  onDropped(id: number | undefined): void;
}

/** The same response, except that no message in it can be larger than the limit. */
export function limitMessages(response: Response, limit: Limit): Response {
  const { status, statusText, headers } = response;
  const isKnownToFit =
    Number(headers.get("content-length") ?? Infinity) <= limit.maxBytes && !headers.has("content-encoding");
  if (isKnownToFit || !response.body) return response;
  const isStream = /^text\/event-stream/i.test(headers.get("content-type") ?? "");
  const body = response.body.pipeThrough(isStream ? eachEvent(limit) : wholeBody(limit));
  return new Response(body, { status, statusText, headers });
}

function wholeBody({ maxBytes, error }: Limit): TransformStream<Uint8Array, Uint8Array> {
  let size = 0;
  return new TransformStream({
    transform(chunk, controller) {
      size += chunk.length;
      if (size > maxBytes) throw error();
      controller.enqueue(chunk);
    },
  });
}

function eachEvent({ maxBytes, error, onDropped }: Limit): TransformStream<Uint8Array, Uint8Array> {
  const ready: Buffer[] = [];
  let eventSize = 0;
  const lines = new LineReader(maxBytes, {
    onLine(line) {
      const isBlank = line.length <= 2 && line.toString().trim() === "";
      eventSize = isBlank ? 0 : eventSize + line.length;
      // An event may spread over many lines, and then it cannot be skipped.
      if (eventSize > maxBytes + 1024) throw error();
      ready.push(line);
    },
    onTooLarge: onDropped,
  });
  return new TransformStream({
    transform(chunk, controller) {
      lines.push(Buffer.from(chunk.buffer, chunk.byteOffset, chunk.byteLength));
      if (ready.length > 0) controller.enqueue(Buffer.concat(ready.splice(0)));
    },
  });
}
