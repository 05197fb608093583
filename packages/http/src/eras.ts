import { MODERN_REVISION, type YardServer } from "@mcpyard/server-kit";
import {
  classifyInboundRequest,
  isJSONRPCRequest,
  type JSONRPCMessage,
  PROTOCOL_VERSION_META_KEY,
  SUPPORTED_PROTOCOL_VERSIONS,
} from "@modelcontextprotocol/server";
import type { Backend } from "./backend.js";
import { LegacyClients } from "./legacy.js";
import { ModernClients } from "./modern.js";
import { type Reply, refusal, withHeaders } from "./reply.js";

/** Hands each request for one of our servers to its protocol era. */
export class Eras implements Backend {
  readonly #modern: ModernClients;
  readonly #legacy: LegacyClients;

  constructor(server: YardServer, keepAliveMs: number, stateless: boolean) {
    this.#modern = new ModernClients(server, keepAliveMs);
    this.#legacy = new LegacyClients(server, keepAliveMs, stateless);
  }

  get runningCalls(): number {
    return this.#modern.runningCalls + this.#legacy.runningCalls;
  }

  post(body: unknown, request: Request): Reply | Promise<Reply> {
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

  /** Only older revisions use anything but POST. */
  withoutBody(request: Request): Reply | Promise<Reply> {
    const isModern = request.headers.get("mcp-protocol-version") === MODERN_REVISION;
    if (!isModern && request.method === "GET") return this.#legacy.get(request);
    if (!isModern && request.method === "DELETE") return this.#legacy.delete(request);
    return withHeaders(refusal(405, "Use POST"), { allow: isModern ? "POST" : "GET, POST, DELETE" });
  }

  endStreams(): void {
    this.#modern.endStreams();
    this.#legacy.endStreams();
  }

  async close(): Promise<void> {
    await Promise.all([this.#modern.close(), this.#legacy.close()]);
  }
}
