import { setTimeout as sleep } from "node:timers/promises";
import { errorMessage, parseExact } from "@mcpyard/core";
import { GRACE_MS, MAX_REQUEST_BYTES, MODERN_REVISION, type YardServer } from "@mcpyard/server-kit";
import {
  classifyInboundRequest,
  isJSONRPCRequest,
  isJsonContentType,
  type JSONRPCMessage,
  PROTOCOL_VERSION_META_KEY,
  ProtocolErrorCode,
  readRequestBody,
  SUPPORTED_PROTOCOL_VERSIONS,
} from "@modelcontextprotocol/server";
import { LegacyClients } from "./legacy.js";
import { ModernClients } from "./modern.js";
import { type Reply, refusal, withHeaders } from "./reply.js";

const CLOSE_SOCKET = { connection: "close" };

/** Reads a request that the guards have passed, and hands it to its protocol era. */
export class Router {
  readonly #server: YardServer;
  readonly #modern: ModernClients;
  readonly #legacy: LegacyClients;
  #closing: Promise<void> | undefined;

  constructor(server: YardServer, keepAliveMs = 15_000) {
    this.#server = server;
    this.#modern = new ModernClients(server, keepAliveMs);
    this.#legacy = new LegacyClients(server, keepAliveMs);
  }

  /** Never rejects. */
  async route(request: Request): Promise<Reply> {
    try {
      if (this.#closing) return STOPPING;
      if (request.method !== "POST") return await this.#withoutBody(request);
      const type = request.headers.get("content-type");
      if (type !== "application/json" && !isJsonContentType(type)) {
        return refusal(415, "The Content-Type must be application/json");
      }
      let body: unknown;
      try {
        const text = await readBody(request);
        if (text === undefined) return TOO_LARGE;
        body = parseExact(text);
      } catch {
        return refusal(400, "The body is not valid JSON", ProtocolErrorCode.ParseError);
      }
      return this.#closing ? STOPPING : await this.#post(body, request);
    } catch (error) {
      this.#server.hosting.logger.warn(`A request failed: ${errorMessage(error)}`);
      return refusal(500, "Internal server error", ProtocolErrorCode.InternalError);
    }
  }

  /** Refuses new requests, ends the streams, and gives running calls up to `graceMs`. */
  close(graceMs = GRACE_MS): Promise<void> {
    this.#closing ??= (async () => {
      const eras = [this.#modern, this.#legacy];
      for (const era of eras) era.endStreams();
      const deadline = Date.now() + graceMs;
      while (eras.some((era) => era.runningCalls > 0) && Date.now() < deadline) await sleep(10);
      await Promise.all(eras.map((era) => era.close()));
    })();
    return this.#closing;
  }

  /** Only older revisions use anything but POST. */
  #withoutBody(request: Request): Reply | Promise<Reply> {
    const isModern = request.headers.get("mcp-protocol-version") === MODERN_REVISION;
    if (!isModern && request.method === "GET") return this.#legacy.get(request);
    if (!isModern && request.method === "DELETE") return this.#legacy.delete(request);
    return withHeaders(refusal(405, "Use POST"), { allow: isModern ? "POST" : "GET, POST, DELETE" });
  }

  #post(body: unknown, request: Request): Reply | Promise<Reply> {
    const version = request.headers.get("mcp-protocol-version") ?? undefined;
    // A request whose header and body name the same era needs no further ruling on which it is.
    if (isJSONRPCRequest(body) && body.method !== "initialize") {
      const claimed = body.params?._meta?.[PROTOCOL_VERSION_META_KEY];
      if (claimed === MODERN_REVISION && version === claimed) return this.#modern.call(body, request);
      if (claimed === undefined && (version === undefined || SUPPORTED_PROTOCOL_VERSIONS.includes(version))) {
        return this.#legacy.post(body, request);
      }
    }
    const { kind } = classifyInboundRequest({ httpMethod: "POST", protocolVersionHeader: version, body });
    return kind === "legacy"
      ? this.#legacy.post(body as JSONRPCMessage, request)
      : this.#modern.rule(body, request);
  }
}

const STOPPING = withHeaders(refusal(503, "The server is stopping"), CLOSE_SOCKET);
const TOO_LARGE = refusal(413, `The body is larger than the limit of ${MAX_REQUEST_BYTES / 1024 / 1024} MiB`);

/** The body, or nothing if it is over the limit. */
function readBody(request: Request): Promise<string | undefined> {
  const length = Number(request.headers.get("content-length") ?? Number.NaN);
  // The HTTP parser holds a client to the length that it declared.
  if (length <= MAX_REQUEST_BYTES) return request.text();
  return readRequestBody(request, MAX_REQUEST_BYTES).then((read) => (read.tooLarge ? undefined : read.text));
}
