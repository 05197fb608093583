// Servers that were written with the SDK alone, behind the same guards and limits as ours.
import { isRecord, type Logger, withPlainNumbers } from "@mcpyard/core";
import { MAX_BATCH } from "@mcpyard/server-kit";
import {
  classifyInboundRequest,
  createMcpHandler,
  type JSONRPCMessage,
  type McpServerFactory,
  ProtocolErrorCode,
  SUPPORTED_PROTOCOL_VERSIONS,
} from "@modelcontextprotocol/server";
import type { Backend } from "./backend.js";
import { Channel, type Connectable } from "./channel.js";
import { answerFrom, type Entry } from "./entry.js";
import { MAX_STREAMS } from "./modern.js";
import { JSON_HEADERS, type Reply, refusal, withHeaders } from "./reply.js";

/**
 * A function that makes an SDK 2.x server, or what `createMcpHandler` made of one, serves every revision.
 * A single `McpServer` or `Server`, of either SDK line, serves those before 2026-07-28.
 */
export type SdkServer = McpServerFactory | Entry | Connectable;

export function sdkBackend(server: SdkServer, keepAliveMs: number, logger: Logger): Backend {
  if ("connect" in server) return new SoleInstance(server, keepAliveMs);
  const onerror = (error: Error) => logger.debug(error.message);
  const options = { keepAliveMs: 0, maxSubscriptions: MAX_STREAMS, onerror };
  return new OwnEntry(typeof server === "function" ? createMcpHandler(server, options) : server, keepAliveMs);
}

class OwnEntry implements Backend {
  runningCalls = 0;
  readonly #entry: Entry;
  readonly #keepAliveMs: number;

  constructor(entry: Entry, keepAliveMs: number) {
    this.#entry = entry;
    this.#keepAliveMs = keepAliveMs;
  }

  post(body: unknown, request: Request): Promise<Reply> {
    const listens = request.method === "GET" || (isRecord(body) && body.method === "subscriptions/listen");
    if (!listens) this.runningCalls++;
    const done = () => listens || this.runningCalls--;
    const parsedBody = body && withPlainNumbers(body);
    return answerFrom(this.#entry, { request, parsedBody, keepAliveMs: this.#keepAliveMs, listens, done });
  }

  withoutBody(request: Request): Promise<Reply> {
    return this.post(undefined, request);
  }

  /** An entry ends its streams only along with its calls. */
  endStreams(): void {}

  close(): Promise<void> {
    return this.#entry.close();
  }
}

/** An instance speaks one era and has one transport, so all clients share it as older clients without sessions do. */
class SoleInstance implements Backend {
  readonly #channel: Promise<Channel>;
  #open: Channel | undefined;

  constructor(instance: Connectable, keepAliveMs: number) {
    const link = { era: "legacy", transport: "http", shared: true } as const;
    this.#channel = Channel.over(instance, link, keepAliveMs).then((channel) => (this.#open = channel));
    // Each request reports it, as for an instance that is connected already.
    this.#channel.catch(() => {});
  }

  get runningCalls(): number {
    return this.#open?.runningCalls ?? 0;
  }

  async post(body: unknown, request: Request): Promise<Reply> {
    const protocolVersionHeader = request.headers.get("mcp-protocol-version") ?? undefined;
    const ruling = classifyInboundRequest({ httpMethod: "POST", protocolVersionHeader, body });
    if (ruling.kind === "reject") return refusal(400, ruling.message, ruling.code);
    if (ruling.kind === "modern") return onlyOlder(protocolVersionHeader, isRecord(body) ? body.id : null);
    if (Array.isArray(body) && body.length > MAX_BATCH)
      return refusal(400, `A batch holds at most ${MAX_BATCH} messages`, ProtocolErrorCode.InvalidRequest);
    return (await this.#channel).post(withPlainNumbers(body) as JSONRPCMessage, request);
  }

  /** It has no stream for changes, where what the server meant for one caller would reach all. */
  withoutBody(): Reply {
    return withHeaders(refusal(405, "Use POST"), { allow: "POST" });
  }

  endStreams(): void {}

  async close(): Promise<void> {
    await (await this.#channel.catch(() => undefined))?.close();
  }
}

/** What makes a client that can also speak an older revision do so. */
function onlyOlder(requested: string | undefined, id: unknown = null): Reply {
  const error = {
    code: ProtocolErrorCode.UnsupportedProtocolVersion,
    message: "Unsupported protocol version",
    data: { supported: SUPPORTED_PROTOCOL_VERSIONS, requested },
  };
  return { status: 400, headers: JSON_HEADERS, body: JSON.stringify({ jsonrpc: "2.0", id, error }) };
}
