import {
  type Dispatch,
  type Link,
  MODERN_REVISION,
  serialize,
  undisguised,
  type YardServer,
} from "@mcpyard/server-kit";
import {
  type JSONRPCMessage,
  type JSONRPCRequest,
  type JSONRPCResponse,
  PerRequestHTTPServerTransport,
  ProtocolErrorCode,
  type RequestId,
  type Server,
  type TransportSendOptions,
} from "@modelcontextprotocol/server";
import { dispatcherOf } from "./dispatch.js";
import { EventStream, eventOf } from "./event-stream.js";
import { Exchange } from "./exchange.js";
import { senderOf, whenInvalid } from "./identity.js";
import { ACCEPTED, type Reply } from "./reply.js";

/** An `McpServer` or a `Server`, of either SDK line. */
export interface Connectable {
  connect(transport: never): Promise<void>;
}

interface RunningCall {
  clientId: RequestId;
  method: string;
  exchange: Exchange;
}

/**
 * The transport of one long-lived SDK instance, which answers many HTTP requests. Each call gets a number
 * of its own on the way in, so that callers who use equal ids never meet.
 *
 * It extends the SDK's per-request transport because that is how an instance is told its revision.
 */
export class Channel extends PerRequestHTTPServerTransport {
  readonly #link: Link;
  readonly #keepAliveMs: number;
  readonly #dispatch: Dispatch;
  readonly #running = new Map<RequestId, RunningCall>();
  /** Each with what stops watching its credential. */
  readonly #streams = new Map<EventStream, () => void>();
  /** Its streams are everyone's, and a resource's address says what someone else has subscribed to. */
  #hidesUpdates = false;
  #lastNumber = 0;
  #dispatching = false;

  private constructor(link: Link, keepAliveMs: number, dispatch: Dispatch) {
    super({ classification: { era: link.era, ...(link.era === "modern" && { revision: MODERN_REVISION }) } });
    this.#link = link;
    this.#keepAliveMs = keepAliveMs;
    this.#dispatch = dispatch;
  }

  static async open(server: YardServer, link: Link, keepAliveMs: number): Promise<Channel> {
    const channel = await Channel.over(server.hosting.createInstance(link), link, keepAliveMs);
    channel.#hidesUpdates = link.shared && server.hosting.sessions;
    return channel;
  }

  static async over(instance: Connectable, link: Link, keepAliveMs: number): Promise<Channel> {
    const server = ("server" in instance ? instance.server : instance) as Server;
    const channel = new Channel(link, keepAliveMs, dispatcherOf(server));
    await instance.connect(channel as never);
    return channel;
  }

  get runningCalls(): number {
    return this.#running.size;
  }

  get openStreams(): number {
    return this.#streams.size;
  }

  /** Delivers the messages of one POST, which must be valid JSON-RPC. */
  post(body: JSONRPCMessage | JSONRPCMessage[], request: Request): Reply | Promise<Reply> {
    const batch = Array.isArray(body);
    const calls: JSONRPCRequest[] = [];
    for (const message of batch ? body : [body]) {
      if ("method" in message && "id" in message) calls.push(message);
      // On a shared instance, nothing tells whose call a cancellation or a response belongs to.
      else if (!this.#link.shared) this.#deliver(message, request);
    }
    if (calls.length === 0) return ACCEPTED;

    return new Promise((reply) => {
      const first = this.#lastNumber + 1;
      this.#lastNumber += calls.length;
      const sender = senderOf(request);
      const onLost = () => {
        // A client with a session cancels by saying so. For any other, leaving is the only way.
        if (this.#link.shared || sender?.revoked?.aborted)
          for (const index of calls.keys()) this.#cancel(first + index, "The client left");
      };
      const keepAliveMs = this.#keepAliveMs;
      // The session's id goes in a header, and only once the handshake has succeeded.
      const mayStream = calls[0]?.method !== "initialize";
      const exchange = new Exchange({
        request,
        sender,
        mayStream,
        calls: calls.length,
        batch,
        keepAliveMs,
        reply,
        onLost,
      });
      calls.forEach((call, index) => {
        this.#running.set(first + index, { clientId: call.id, method: call.method, exchange });
        this.#dispatching = true;
        this.#dispatch({ ...call, id: first + index }, { request, authInfo: sender?.authInfo });
        this.#dispatching = false;
      });
    });
  }

  /** Opens a GET stream, for messages that belong to no call. A session's new stream replaces its old one. */
  listen(request: Request): Reply {
    if (!this.#link.shared) this.endStreams();
    const streams = this.#streams;
    const stream = new EventStream(this.#keepAliveMs, end);
    function end(): void {
      streams.get(stream)?.();
      streams.delete(stream);
      stream.end();
    }
    streams.set(stream, whenInvalid(senderOf(request), end));
    return stream.reply;
  }

  endStreams(): void {
    for (const [stream, release] of this.#streams) {
      release();
      stream.end();
    }
    this.#streams.clear();
  }

  override async send(message: JSONRPCMessage, options?: TransportSendOptions): Promise<void> {
    if (!("method" in message)) return this.#answer(message);
    const isRequest = "id" in message;
    if (isRequest && this.#link.shared)
      throw new Error("A client without a session cannot be sent a request");
    const json = serialize(message);
    const related = options?.relatedRequestId;
    if (related !== undefined && this.#running.get(related)?.exchange.send(json)) return;
    // A shared instance's streams are everyone's, so what concerns one call never goes there.
    if (related !== undefined && this.#link.shared) return;
    if (isRequest && this.#streams.size === 0) throw new Error("The client has no stream open");
    if (this.#hidesUpdates && message.method === "notifications/resources/updated") return;
    const event = eventOf(json);
    for (const stream of this.#streams.keys()) stream.write(event);
  }

  override async close(): Promise<void> {
    this.endStreams();
    const error = {
      code: ProtocolErrorCode.InternalError,
      message: "The server closed before the call ended",
    };
    for (const id of this.#running.keys()) this.#answer({ jsonrpc: "2.0", id, error });
    await super.close();
  }

  #deliver(message: JSONRPCMessage, request: Request): void {
    if (!("method" in message) || message.method !== "notifications/cancelled") {
      this.onmessage?.(message, { request });
      return;
    }
    const { requestId, reason } = message.params ?? {};
    for (const [number, call] of this.#running) {
      if (call.clientId === requestId) this.#cancel(number, typeof reason === "string" ? reason : undefined);
    }
  }

  #cancel(requestId: RequestId, reason: string | undefined): void {
    const call = this.#running.get(requestId);
    if (!call) return;
    this.#running.delete(requestId);
    call.exchange.answer(undefined);
    this.onmessage?.({ jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId, reason } });
  }

  #answer(response: JSONRPCResponse): void {
    const call = this.#running.get(response.id ?? 0);
    if (!call) return;
    this.#running.delete(response.id ?? 0);
    call.exchange.answer(
      serialize(undisguised({ ...response, id: call.clientId })),
      this.#statusOf(response, call),
    );
  }

  /** Protocol 2026-07-28 repeats in the HTTP status what the SDK refuses before any handler runs. */
  #statusOf(response: JSONRPCResponse, { method }: RunningCall): number {
    if (!("error" in response) || this.#link.era === "legacy") return 200;
    const { code } = response.error;
    // A relay learns only from its server that a method is unknown.
    if (code === ProtocolErrorCode.MethodNotFound && (this.#dispatching || method !== "tools/call"))
      return 404;
    if (this.#dispatching) return 400;
    return code === ProtocolErrorCode.MissingRequiredClientCapability ? 400 : 200;
  }
}
