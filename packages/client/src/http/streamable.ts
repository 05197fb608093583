import { YardError } from "@mcpyard/core";
import {
  type JSONRPCMessage,
  type RequestId,
  StreamableHTTPClientTransport,
} from "@modelcontextprotocol/client";
import { quoted } from "../errors.js";
import type { Fetch } from "../options.js";
import { failedAnswer, type WireHooks } from "../session/wire.js";

type SendOptions = Parameters<StreamableHTTPClientTransport["send"]>[1];

const reconnectionOptions = {
  initialReconnectionDelay: 250,
  reconnectionDelayGrowFactor: 2,
  maxReconnectionDelay: 30_000,
  maxRetries: Number.POSITIVE_INFINITY,
};

/** The one answer to a GET after which the SDK stops asking. */
const noStream = () => new Response(null, { status: 405 });

/**
 * The SDK's transport, plus an end to what it would wait for without end: a call fails when its stream is
 * lost for good, and a session that the server has forgotten is reported.
 */
export class StreamableTransport extends StreamableHTTPClientTransport {
  readonly #server: string;
  readonly #hooks: WireHooks;
  /** The requests that await an answer, each with the last event of its stream. */
  readonly #waiting = new Map<RequestId, { lastEvent?: string }>();
  #hadStream = false;

  constructor(server: string, url: URL, fetch: Fetch, hooks: WireHooks) {
    super(url, { reconnectionOptions, fetch: (input, init) => this.#fetch(fetch, input, init) });
    this.#server = server;
    this.#hooks = hooks;
    this.onmessage = (message) => {
      if (!("method" in message) && message.id !== undefined) this.#waiting.delete(message.id);
    };
  }

  override async send(message: JSONRPCMessage | JSONRPCMessage[], options?: SendOptions): Promise<void> {
    if (Array.isArray(message) || !("method" in message)) return super.send(message, options);
    if (message.method === "notifications/cancelled")
      this.#waiting.delete(message.params?.requestId as RequestId);
    // The SDK's listen requests and its probe have ids of text, and watch their own streams.
    if (!("id" in message) || typeof message.id !== "number") return super.send(message, options);
    const { id } = message;
    const stream: { lastEvent?: string } = {};
    const forget = () => this.#waiting.delete(id);
    this.#waiting.set(id, stream);
    options?.requestSignal?.addEventListener("abort", forget, { once: true });
    const onRequestStreamEnd = () => {
      if (!forget()) return;
      const lost = `The connection to ${quoted(this.#server)} broke before it answered`;
      const hint = "The call may have run, so it was not sent again.";
      this.onmessage?.(failedAnswer(id, new YardError("CONNECTION_LOST", lost, { hint })));
    };
    const onresumptiontoken = (event: string) => {
      stream.lastEvent = event;
    };
    try {
      await super.send(message, { ...options, onresumptiontoken, onRequestStreamEnd });
    } catch (error) {
      forget();
      throw error;
    }
  }

  async #fetch(fetch: Fetch, input: Parameters<Fetch>[0], init?: RequestInit): Promise<Response> {
    const headers = new Headers(init?.headers);
    if (init?.method === "GET") return this.#openStream(headers, () => fetch(input, init));
    const response = await fetch(input, init);
    if (response.status !== 404 || !headers.has("mcp-session-id")) return response;
    await response.body?.cancel();
    throw new YardError("SESSION_EXPIRED", `${quoted(this.#server)} has forgotten the session (HTTP 404)`);
  }

  async #openStream(headers: Headers, open: () => Promise<Response>): Promise<Response> {
    const resumesFrom = headers.get("last-event-id");
    const resumesCall = [...this.#waiting.values()].some(({ lastEvent }) => lastEvent === resumesFrom);
    if (!resumesCall && !this.#hadStream) {
      const response = await open();
      this.#hadStream = response.ok;
      return response;
    }
    // The stream of notifications is asked for until the server is back. A call does not wait for that.
    const response = await (resumesCall ? open().catch(noStream) : open());
    if (response.ok && !resumesCall) this.#hooks.onGap();
    if (response.status < 400 || (response.status >= 500 && !resumesCall)) return response;
    if (!resumesCall && [409, 429].includes(response.status)) return response;
    await response.body?.cancel();
    if (response.status === 404 && headers.has("mcp-session-id")) this.#hooks.onExpired();
    return noStream();
  }
}
