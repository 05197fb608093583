import { YardError } from "@mcpyard/core";
import {
  type JSONRPCMessage,
  type RequestId,
  StreamableHTTPClientTransport,
} from "@modelcontextprotocol/client";
import { quoted } from "../errors.js";
import type { Fetch } from "../options.js";
import { Backoff, despiteStalls, mayPass } from "../retry.js";
import type { Target } from "../session/target.js";
import { failedAnswer, type WireHooks } from "../session/wire.js";

type SendOptions = Parameters<StreamableHTTPClientTransport["send"]>[1];

/** The SDK only notices that a stream has ended. When it is opened again is decided here. */
const reconnectionOptions = {
  initialReconnectionDelay: 50,
  reconnectionDelayGrowFactor: 2,
  maxReconnectionDelay: 30_000,
  maxRetries: Number.POSITIVE_INFINITY,
};

/** With these a server says "not now". With any other status below 500 it says that it has no stream. */
const NOT_NOW = [408, 409, 425, 429];

/** A request that has no answer yet. */
interface Unanswered {
  stream: AbortController;
  lastEvent?: string;
}

/** The one answer to a GET after which the SDK stops asking. */
const noStream = () => new Response(null, { status: 405 });

/**
 * The SDK's transport, plus an end to what it would wait for without end: a call fails when its stream is
 * lost for good, and a session that the server has forgotten is reported.
 */
export class StreamableTransport extends StreamableHTTPClientTransport {
  readonly #server: string;
  readonly #hooks: WireHooks;
  readonly #waiting = new Map<RequestId, Unanswered>();
  readonly #backoff = new Backoff();
  #streamTries = 0;
  #hasHadStream = false;

  constructor({ server }: Target, url: URL, fetch: Fetch, hooks: WireHooks) {
    super(url, { reconnectionOptions, fetch: (input, init) => this.#fetch(fetch, input, init) });
    this.#server = server.name;
    this.#hooks = hooks;
    this.onmessage = (message) => {
      if ("method" in message || message.id === undefined) return;
      if ("error" in message && message.error.data instanceof YardError) this.#abandon(message.id);
      else this.#waiting.delete(message.id);
    };
  }

  override async send(message: JSONRPCMessage | JSONRPCMessage[], options?: SendOptions): Promise<void> {
    if (Array.isArray(message) || !("method" in message)) return super.send(message, options);
    if (message.method === "notifications/cancelled") this.#abandon(message.params?.requestId as RequestId);
    // The SDK's listen requests and its probe have ids of text, and watch their own streams.
    if (!("id" in message) || typeof message.id !== "number") return super.send(message, options);
    const { id } = message;
    const request: Unanswered = { stream: new AbortController() };
    this.#waiting.set(id, request);
    options?.requestSignal?.addEventListener("abort", () => this.#abandon(id), { once: true });
    const onRequestStreamEnd = () => {
      if (!this.#waiting.has(id)) return;
      const lost = `The connection to ${quoted(this.#server)} broke before it answered`;
      const hint = "The call may have run, so it was not sent again.";
      this.onmessage?.(failedAnswer(id, new YardError("CONNECTION_LOST", lost, { hint })));
    };
    const onresumptiontoken = (event: string) => {
      request.lastEvent = event;
    };
    try {
      await super.send(message, {
        ...options,
        requestSignal: request.stream.signal,
        onresumptiontoken,
        onRequestStreamEnd,
      });
    } catch (error) {
      this.#waiting.delete(id);
      throw error;
    }
  }

  /** Closes the stream of a request whose answer nobody awaits, which would otherwise be resumed for ever. */
  #abandon(id: RequestId): void {
    this.#waiting.get(id)?.stream.abort();
    this.#waiting.delete(id);
  }

  async #fetch(fetch: Fetch, input: Parameters<Fetch>[0], init?: RequestInit): Promise<Response> {
    const headers = new Headers(init?.headers);
    if (init?.method === "GET")
      return this.#openStream(headers, init.signal ?? undefined, (signal) =>
        fetch(input, { ...init, signal }),
      );
    const response = await fetch(input, init);
    if (response.status !== 404 || !headers.has("mcp-session-id")) return response;
    await response.body?.cancel();
    throw new YardError("SESSION_EXPIRED", `${quoted(this.#server)} has forgotten the session (HTTP 404)`);
  }

  async #openStream(
    headers: Headers,
    signal: AbortSignal | undefined,
    open: (signal?: AbortSignal) => Promise<Response>,
  ): Promise<Response> {
    const resumesFrom = headers.get("last-event-id");
    // A call does not wait for its server to come back, as the stream of notifications does.
    if ([...this.#waiting.values()].some(({ lastEvent }) => lastEvent === resumesFrom)) {
      const response = await open(signal).catch(noStream);
      return response.status < 400 ? response : this.#giveUp(response, true);
    }
    const attempt = async (lost: AbortSignal) => {
      this.#streamTries++;
      const response = await open(AbortSignal.any([lost, signal ?? []].flat()));
      if (response.status < 500 && !NOT_NOW.includes(response.status)) return response;
      await response.body?.cancel();
      throw new Error(`HTTP ${response.status}`);
    };
    for (;;) {
      if (this.#streamTries > 0) await this.#backoff.pause(signal);
      const response = await despiteStalls(attempt).catch((error) =>
        mayPass(error) ? undefined : noStream(),
      );
      if (!response) continue;
      if (response.status >= 400) return this.#giveUp(response, this.#hasHadStream);
      this.#backoff.succeeded();
      this.#hasHadStream = true;
      if (this.#streamTries > 1) this.#hooks.onGap();
      return response;
    }
  }

  async #giveUp(response: Response, isExpired: boolean): Promise<Response> {
    await response.body?.cancel();
    if (response.status !== 404 || this.sessionId === undefined) return noStream();
    // Some servers have no route for a GET. A listing will show whether it is the session that is missing.
    if (isExpired) this.#hooks.onExpired();
    else this.#hooks.onGap();
    return noStream();
  }
}
