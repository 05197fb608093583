// The SDK's HTTP transports round numbers, drop a message with the least fault, and are built on `fetch`.
import { errorCode, isRecord, parseExact, quietly, YardError } from "@mcpyard/core";
import {
  type JSONRPCMessage,
  type JSONRPCRequest,
  SdkErrorCode,
  SdkHttpError,
  type Transport,
  type TransportSendOptions,
} from "@modelcontextprotocol/client";
import { quoted, tooLargeError } from "../errors.js";
import { isLooseError, type RawMessage, tidyMessage } from "../session/messages.js";
import type { Target } from "../session/target.js";
import { deliver, failedAnswer, isModernRevision, type WireHooks } from "../session/wire.js";
import { readEvents, type StreamPosition } from "./events.js";
import { type Body, Controller, ERROR_BYTES, type Incoming, readUpTo, type Send } from "./exchange.js";
import { saysSessionIsGone } from "./forgotten.js";
import { describeRedirect } from "./redirects.js";

/** A request whose answer is due on the body that is being read. */
export interface Asked {
  readonly message: JSONRPCRequest;
  /** The call that it is part of. */
  readonly callKey: unknown;
}

export interface Endpoint {
  readonly url: URL;
  readonly send: Send;
}

/** What Streamable HTTP and the older HTTP+SSE have in common: reading a server's messages. */
export abstract class HttpTransport implements Transport {
  onmessage: Transport["onmessage"];
  onclose: Transport["onclose"];
  sessionId: string | undefined;
  protected readonly target: Target;
  protected readonly endpoint: Endpoint;
  protected readonly hooks: WireHooks;
  protected isModern = false;
  protected isClosed = false;
  #version: string | undefined;
  readonly #running = new Set<Controller>();

  constructor(target: Target, endpoint: Endpoint, hooks: WireHooks) {
    this.target = target;
    this.endpoint = endpoint;
    this.hooks = hooks;
  }

  abstract start(): Promise<void>;
  abstract send(message: JSONRPCMessage, options?: TransportSendOptions): Promise<void>;

  setProtocolVersion(version: string): void {
    this.#version = version;
    this.isModern = isModernRevision(version);
  }

  async close(): Promise<void> {
    this.isClosed = true;
    for (const controller of this.#running) controller.abort();
    this.onclose?.();
  }

  /** Runs `exchange` with a controller that closing aborts. */
  protected async untilClosed<T>(
    exchange: (controller: Controller) => Promise<T>,
    controller = new Controller(),
  ): Promise<T> {
    if (this.isClosed) controller.abort();
    this.#running.add(controller);
    try {
      return await exchange(controller);
    } finally {
      this.#running.delete(controller);
    }
  }

  protected headersWith(headers: Record<string, string>): Record<string, string> {
    if (this.sessionId) headers["mcp-session-id"] = this.sessionId;
    if (this.#version) headers["mcp-protocol-version"] = this.#version;
    return headers;
  }

  /** The SDK tells an older server from a broken one by this class, and by the status and text in it. */
  protected refusal(response: Incoming, text: string): SdkHttpError {
    const { status } = response;
    const reason = describeRedirect(this.endpoint.url, response) ?? text;
    return new SdkHttpError(SdkErrorCode.ClientHttpNotImplemented, reason, { status, text });
  }

  /** Throws the refusal, unless the status is one of success. */
  protected async requireSuccess(response: Incoming): Promise<void> {
    if (response.status >= 300)
      throw this.refusal(response, (await readUpTo(response.body, ERROR_BYTES)).text);
  }

  protected readStream(
    body: Body,
    position: StreamPosition,
    asked?: Asked,
    onOtherEvent?: (type: string, data: string) => void,
  ): Promise<void> {
    const { maxMessageBytes, host } = this.target.settings;
    return readEvents(body, position, {
      maxBytes: maxMessageBytes,
      tooLarge: () => this.tooLarge(),
      onDropped: (id) => {
        if (id === undefined) host.logger.debug(this.tooLarge().message);
        else this.deliver(failedAnswer(id, this.tooLarge()));
      },
      onEvent: (type, data) => {
        if (type !== "message") onOtherEvent?.(type, data);
        else
          this.receive(
            quietly(() => parseExact(data)),
            asked,
          );
      },
    });
  }

  /** Passes on a message, or a batch of them. */
  protected receive(body: unknown, asked?: Asked): void {
    for (const raw of Array.isArray(body) ? body : [body]) {
      if (!isRecord(raw)) continue;
      const message = asked && isLooseError(raw) ? this.#errorFor(asked.message, raw) : this.#tidy(raw);
      if (!message) continue;
      if (asked && "method" in message) this.hooks.onOrigin(message, asked.callKey);
      this.deliver(message);
    }
  }

  protected deliver(message: JSONRPCMessage): void {
    deliver(this.onmessage, message);
  }

  protected tooLarge(): YardError {
    return tooLargeError(this.target.server.name, this.target.settings.maxMessageBytes);
  }

  /** Why a message failed. "Cannot be reached" would invite a second try of a call that may have run. */
  protected failureOf(message: JSONRPCMessage, { hasLeft }: Controller, error: unknown): unknown {
    const mayHaveRun = hasLeft && "method" in message && message.method === "tools/call";
    return mayHaveRun && errorCode(error) === "SERVER_UNREACHABLE" ? this.lost() : error;
  }

  protected lost(): YardError {
    const message = `The connection to ${quoted(this.target.server.name)} broke before it answered`;
    return new YardError("CONNECTION_LOST", message, {
      hint: "The call may have run, so it was not sent again.",
    });
  }

  protected forgotten(): YardError {
    return new YardError("SESSION_EXPIRED", `${quoted(this.target.server.name)} has forgotten the session`);
  }

  /** An error with no id, on a request's own response, can be for no other. */
  #errorFor({ id }: JSONRPCRequest, raw: RawMessage): JSONRPCMessage | undefined {
    const message = this.#tidy({ ...raw, id });
    const isForgotten =
      this.sessionId && message && "error" in message && saysSessionIsGone(message.error.message);
    return isForgotten ? failedAnswer(id, this.forgotten()) : message;
  }

  #tidy(raw: RawMessage): JSONRPCMessage | undefined {
    return tidyMessage(raw, this.target.server.name, this.isModern);
  }
}
