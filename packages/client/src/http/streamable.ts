import { setTimeout as sleep } from "node:timers/promises";
import { isRecord, parseExact, quietly, stringifyExact, YardError } from "@mcpyard/core";
import {
  type JSONRPCMessage,
  type JSONRPCRequest,
  type RequestId,
  SdkError,
  SdkErrorCode,
  type TransportSendOptions,
} from "@modelcontextprotocol/client";
import { Backoff } from "../retry.js";
import { invalidAnswer } from "../session/messages.js";
import type { StreamPosition } from "./events.js";
import { type Body, bodyOf, Controller, ERROR_BYTES, type Incoming, readUpTo, skip } from "./exchange.js";
import { keepStreamOpen } from "./notifications.js";
import { addRoutingHeaders } from "./routing-headers.js";
import { type Asked, HttpTransport } from "./transport.js";

/** The pause before a call's stream is resumed, unless the server has named one. */
const RESUME_MS = 50;

/** A request that has no answer yet. */
interface Unanswered extends Asked {
  readonly controller: Controller;
  readonly options: TransportSendOptions | undefined;
}

/** Streamable HTTP. A call fails when its stream is lost for good, and a forgotten session is reported. */
export class StreamableTransport extends HttpTransport {
  readonly hasPerRequestStream = true;
  /** By their ids as text, since some servers answer with one that is. */
  readonly #waiting = new Map<string, Unanswered>();

  async start(): Promise<void> {}

  send(message: JSONRPCMessage, options?: TransportSendOptions): Promise<void> {
    if (!("method" in message && "id" in message)) return this.#tell(message);
    const request = { message, callKey: options?.relatedRequestId, controller: new Controller(), options };
    this.#waiting.set(`${message.id}`, request);
    options?.requestSignal?.addEventListener("abort", () => this.#abandon(message.id), { once: true });
    return this.untilClosed(() => this.#ask(request), request.controller).catch((error) => {
      this.#waiting.delete(`${message.id}`);
      throw this.failureOf(message, request.controller, error);
    });
  }

  /** Tells the server that its session is over. */
  async endSession(): Promise<void> {
    if (!this.sessionId) return;
    const { url, send } = this.endpoint;
    const headers = this.headersWith({ accept: "*/*" });
    await this.untilClosed(async (controller) =>
      readUpTo((await send({ url, method: "DELETE", headers, controller })).body, ERROR_BYTES),
    );
  }

  protected override deliver(message: JSONRPCMessage): void {
    if (!("method" in message) && message.id !== undefined) {
      if ("error" in message && message.error.data instanceof YardError) this.#abandon(message.id);
      else this.#waiting.delete(`${message.id}`);
    }
    super.deliver(message);
  }

  /** Sends a notification or an answer. */
  async #tell(message: JSONRPCMessage): Promise<void> {
    const method = "method" in message ? message.method : undefined;
    if (method === "notifications/cancelled")
      this.#abandon((message as JSONRPCRequest).params?.requestId as RequestId);
    await this.untilClosed(async (controller) => {
      const response = await this.#post(message, this.#postHeaders(), controller);
      await this.requireSuccess(response);
      // Many servers say 200 or 204, some with a stream that never ends.
      if (response.status === 202) skip(response.body);
      else await response.body.cancel();
    });
    if (method === "notifications/initialized") this.#listen();
  }

  async #ask(request: Unanswered): Promise<void> {
    const { message, options, controller } = request;
    const isHandshake = message.method === "initialize";
    if (isHandshake) this.sessionId = undefined;
    const headers = this.#postHeaders();
    addRoutingHeaders(headers, message);
    for (const name in options?.headers) headers[name.toLowerCase()] ??= options.headers[name] as string;
    const response = await this.#post(message, headers, controller);
    if (response.status >= 300) return this.#onRefusal(response, request);
    if (isHandshake) this.sessionId = response.headers.get("mcp-session-id") || undefined;
    // The answer will come on the stream of notifications.
    if (response.status === 202) return skip(response.body);
    const type = response.headers.get("content-type") ?? "";
    if (/^text\/event-stream/i.test(type)) return this.#follow(response.body, request);

    const { text, isCut } = await readUpTo(response.body, this.target.settings.maxMessageBytes).catch(
      (error) => {
        throw error instanceof YardError || controller.isAborted ? error : this.lost();
      },
    );
    if (isCut) throw this.tooLarge();
    // The body says what it is, whatever its type says.
    if (/^(event|data|id):/.test(text)) return this.#follow(bodyOf(text), request);
    if (!/^\s*[[{]/.test(text) && !/^application\/json/i.test(type))
      throw new SdkError(
        SdkErrorCode.ClientHttpUnexpectedContent,
        `Unexpected content type: ${type || "none"}`,
      );
    this.receive(parseExact(text), request);
    if (this.#isWaiting(request)) this.deliver(invalidAnswer(this.target.server.name, message.id));
  }

  #postHeaders(): Record<string, string> {
    return this.headersWith({
      accept: "application/json, text/event-stream",
      "content-type": "application/json",
    });
  }

  async #post(message: JSONRPCMessage, headers: Record<string, string>, controller: Controller) {
    const { url, send } = this.endpoint;
    const response = await send({ url, method: "POST", headers, body: stringifyExact(message), controller });
    if (response.status !== 404 || !headers["mcp-session-id"]) return response;
    await response.body.cancel();
    throw this.forgotten();
  }

  /** Protocol 2026-07-28 gives some of a request's own errors an HTTP status too. */
  async #onRefusal(response: Incoming, request: Unanswered): Promise<void> {
    const { text } = await readUpTo(response.body, ERROR_BYTES);
    const mayBeAnswer = this.isModern && [400, 404].includes(response.status);
    const answer = mayBeAnswer && quietly(() => parseExact(text));
    if (!isRecord(answer) || answer.id !== request.message.id || !answer.error)
      throw this.refusal(response, text);
    this.receive(answer, request);
  }

  /** Reads a request's stream, and resumes it until the answer has come. */
  async #follow(first: Body, request: Unanswered): Promise<void> {
    const position: StreamPosition = {};
    let backoff: Backoff | undefined;
    for (let body: Body | undefined = first; body; body = await this.#resume(position, request.controller)) {
      const before = position.lastEvent;
      await this.readStream(body, position, request).catch((error) => {
        if (error instanceof YardError) throw error;
      });
      if (!this.#isWaiting(request) || this.isClosed) return;
      if (position.lastEvent === undefined) break;
      const { signal } = request.controller;
      await sleep(position.retryMs ?? RESUME_MS, undefined, { signal });
      if (position.lastEvent !== before) continue;
      backoff ??= new Backoff();
      await backoff.pause(signal, true);
    }
    // The SDK's listen requests and its probe have ids of text, and watch their own streams.
    if (typeof request.message.id === "number") throw this.lost();
    this.#waiting.delete(request.message.id);
    request.options?.onRequestStreamEnd?.();
  }

  /** A call does not wait for its server to come back, as the stream of notifications does. */
  async #resume(position: StreamPosition, controller: Controller): Promise<Body | undefined> {
    const response = await this.#get(position, controller).catch(() => undefined);
    if (!response || response.status < 300) return response?.body;
    await response.body.cancel();
    if (response.status === 404 && this.sessionId) this.hooks.onExpired();
    return undefined;
  }

  #get({ lastEvent }: StreamPosition, controller: Controller): Promise<Incoming> {
    const { url, send } = this.endpoint;
    const headers = this.headersWith({ accept: "text/event-stream" });
    if (lastEvent !== undefined) headers["last-event-id"] = lastEvent;
    return send({ url, method: "GET", headers, controller });
  }

  #listen(): void {
    const listening = this.untilClosed(({ signal }) =>
      keepStreamOpen({
        signal,
        open: (position, until) => this.#get(position, Controller.following(until)),
        read: (body, position) => this.readStream(body, position),
        onGap: () => this.hooks.onGap(),
        onRefused: (status, hasHadStream) => {
          if (status !== 404 || !this.sessionId) return;
          // Some servers have no route for a GET. A listing will show whether it is the session that is missing.
          if (hasHadStream) this.hooks.onExpired();
          else this.hooks.onGap();
        },
      }),
    );
    listening.catch(() => {});
  }

  #isWaiting({ message }: Unanswered): boolean {
    return this.#waiting.has(`${message.id}`);
  }

  /** Closes the stream of a request whose answer nobody awaits, which would otherwise be resumed for ever. */
  #abandon(id: RequestId): void {
    const request = this.#waiting.get(`${id}`);
    this.#waiting.delete(`${id}`);
    request?.controller.abort();
  }
}
