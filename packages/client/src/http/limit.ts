import type { YardError } from "@mcpyard/core";
import { messageLines } from "../session/lines.js";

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
  const body = filtered(response.body, isStream ? eachEvent(limit) : wholeBody(limit));
  return new Response(body, { status, statusText, headers });
}

/** What may be passed on after one more chunk. */
type Filter = (chunk: Uint8Array) => Uint8Array | undefined;

/** As `pipeThrough`, whose two streams and pipe cost more than the rest of a small call. */
function filtered(body: ReadableStream<Uint8Array>, filter: Filter): ReadableStream<Uint8Array> {
  const reader = body.getReader();
  return new ReadableStream({
    async pull(controller) {
      try {
        for (let next = await reader.read(); !next.done; next = await reader.read()) {
          const ready = filter(next.value);
          if (ready) return controller.enqueue(ready);
        }
        controller.close();
      } catch (error) {
        reader.cancel().catch(() => {});
        throw error;
      }
    },
    cancel: (reason) => reader.cancel(reason),
  });
}

function wholeBody({ maxBytes, error }: Limit): Filter {
  let size = 0;
  return (chunk) => {
    size += chunk.length;
    if (size > maxBytes) throw error();
    return chunk;
  };
}

function eachEvent({ maxBytes, error, onDropped }: Limit): Filter {
  const ready: Buffer[] = [];
  let eventSize = 0;
  const lines = messageLines(maxBytes, {
    onLine(line) {
      const isBlank = line.length <= 2 && line.toString().trim() === "";
      eventSize = isBlank ? 0 : eventSize + line.length;
      // An event may spread over many lines, and then it cannot be skipped.
      if (eventSize > maxBytes + 1024) throw error();
      ready.push(line);
    },
    onTooLarge: onDropped,
  });
  return (chunk) => {
    lines.push(Buffer.from(chunk.buffer, chunk.byteOffset, chunk.byteLength));
    return ready.length > 0 ? Buffer.concat(ready.splice(0)) : undefined;
  };
}
