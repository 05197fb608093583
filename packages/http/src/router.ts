import { setTimeout as sleep } from "node:timers/promises";
import { errorMessage, type Logger, parseExact } from "@mcpyard/core";
import { GRACE_MS, MAX_REQUEST_BYTES } from "@mcpyard/server-kit";
import { isJsonContentType, ProtocolErrorCode, readRequestBody } from "@modelcontextprotocol/server";
import type { Backend } from "./backend.js";
import { type Reply, refusal, withHeaders } from "./reply.js";

export const CLOSE_SOCKET = { connection: "close" };

/** Reads a request that the guards have passed, and hands it to the backend. */
export class Router {
  readonly #backend: Backend;
  readonly #logger: Logger;
  #closing: Promise<void> | undefined;

  constructor(backend: Backend, logger: Logger) {
    this.#backend = backend;
    this.#logger = logger;
  }

  /** Never rejects. */
  async route(request: Request, parsedBody?: unknown): Promise<Reply> {
    try {
      if (this.#closing) return STOPPING;
      if (request.method !== "POST") return await this.#backend.withoutBody(request);
      const type = request.headers.get("content-type");
      if (type !== "application/json" && !isJsonContentType(type)) {
        return refusal(415, "The Content-Type must be application/json");
      }
      if (parsedBody === undefined && request.bodyUsed) throw new Error(BODY_USED);
      let body = parsedBody;
      try {
        if (body === undefined || typeof body === "string" || body instanceof Uint8Array) {
          const text = body === undefined ? await readBody(request) : textOf(body);
          if (text === undefined) return TOO_LARGE;
          body = parseExact(text);
        }
      } catch {
        return refusal(400, "The body is not valid JSON", ProtocolErrorCode.ParseError);
      }
      return this.#closing ? STOPPING : await this.#backend.post(body, request);
    } catch (error) {
      return this.failed(error);
    }
  }

  /** Tells the operator what went wrong, and the client only that something did. */
  failed(error: unknown): Reply {
    this.#logger.warn(`A request failed: ${errorMessage(error)}`);
    const message = errorMessage(error) === BODY_USED ? BODY_USED : "Internal server error";
    return refusal(500, message, ProtocolErrorCode.InternalError);
  }

  /** Refuses new requests, ends the streams, and gives running calls up to `graceMs`. */
  close(graceMs = GRACE_MS): Promise<void> {
    this.#closing ??= (async () => {
      this.#backend.endStreams();
      const deadline = Date.now() + graceMs;
      while (this.#backend.runningCalls > 0 && Date.now() < deadline) await sleep(10);
      await this.#backend.close();
    })();
    return this.#closing;
  }
}

const BODY_USED = "The app has read the body already, and must pass it on as parsedBody";
const STOPPING = withHeaders(refusal(503, "The server is stopping"), CLOSE_SOCKET);
const TOO_LARGE = refusal(413, `The body is larger than the limit of ${MAX_REQUEST_BYTES / 1024 / 1024} MiB`);

/** The body, or nothing if it is over the limit. */
function readBody(request: Request): Promise<string | undefined> {
  const length = Number(request.headers.get("content-length") ?? Number.NaN);
  // The HTTP parser holds a client to the length that it declared.
  if (length <= MAX_REQUEST_BYTES) return request.text();
  return readRequestBody(request, MAX_REQUEST_BYTES).then((read) => (read.tooLarge ? undefined : read.text));
}

function textOf(body: string | Uint8Array): string | undefined {
  if (Buffer.byteLength(body) > MAX_REQUEST_BYTES) return undefined;
  return typeof body === "string" ? body : new TextDecoder().decode(body);
}
