// The SDK's HTTP transports round numbers, and drop a message with the least fault. So they are left the
// headers, redirects and resumption, while the messages themselves are written and read here.
import { isRecord, parseExact, quietly, stringifyExact, YardError } from "@mcpyard/core";
import type { JSONRPCMessage, JSONRPCRequest, Transport } from "@modelcontextprotocol/client";
import { quoted, tooLargeError } from "../errors.js";
import type { Fetch } from "../options.js";
import { invalidAnswer, isLooseError, type RawMessage, tidyMessage } from "../session/messages.js";
import type { Target } from "../session/target.js";
import { deliver, failedAnswer, isModernRevision, type WireHooks } from "../session/wire.js";
import { readUpTo, withBody } from "./body.js";
import { takeMessages } from "./events.js";
import { saysSessionIsGone } from "./forgotten.js";

const ERROR_BYTES = 64 * 1024;
const DECODED = /^(\s*(identity|(x-)?gzip|deflate|br)\s*(,|$))*$/i;

/** Stands between one of the SDK's transports and its `fetch`. */
export class OwnJson {
  readonly #target: Target;
  readonly #fetch: Fetch;
  readonly #hooks: WireHooks;
  readonly #callKeys = new WeakMap<object, unknown>();
  /** The messages on their way out, by the short body that the SDK writes for each. */
  readonly #sending = new Map<string, JSONRPCMessage>();
  #transport: Transport | undefined;
  #lastKey = 0;
  #isModern = false;

  constructor(target: Target, fetch: Fetch, hooks: WireHooks) {
    this.#target = target;
    this.#hooks = hooks;
    this.#fetch = fetch;
  }

  /** Takes over the messages of a transport that uses this `fetch`. */
  attach<T extends Transport>(transport: T): T {
    const [send, setVersion] = [
      transport.send.bind(transport),
      transport.setProtocolVersion?.bind(transport),
    ];
    transport.send = async (message, options) => {
      const key = ++this.#lastKey;
      this.#sending.set(`${key}`, message);
      this.#callKeys.set(message, options?.relatedRequestId);
      try {
        await send(Object.defineProperty({ ...message }, "toJSON", { value: () => key }), options);
      } finally {
        this.#sending.delete(`${key}`);
      }
    };
    transport.setProtocolVersion = (version) => {
      this.#isModern = isModernRevision(version);
      setVersion?.(version);
    };
    this.#transport = transport;
    return transport;
  }

  readonly fetch: Fetch = async (input, init) => {
    const sent = this.#sending.get(init?.body as string);
    const response = await this.#fetch(input, sent ? { ...init, body: stringifyExact(sent) } : init);
    const request = sent && "method" in sent && "id" in sent ? sent : undefined;
    if (!response.ok) return this.#refusal(response, request);
    if (sent && (!request || response.status === 202 || !this.#transport?.hasPerRequestStream)) {
      // Many servers say 200 or 204, at which the SDK would not open the stream of notifications.
      response.body?.cancel().catch(() => {});
      return new Response(null, { status: 202 });
    }
    await this.#requireKnownEncoding(response);
    const type = response.headers.get("content-type") ?? "";
    if (response.body && /^text\/event-stream/i.test(type))
      return this.#asStream(response, response.body, request);
    if (!request) return withBody(response, (await readUpTo(response, ERROR_BYTES)).text);

    const { text, isCut } = await readUpTo(response, this.#target.settings.maxMessageBytes);
    if (isCut) throw this.#tooLarge();
    if (/^application\/json\s*(;|$)/i.test(type) && !/^(event|data):/.test(text))
      return this.#asJson(response, text, request);
    // The body says what it is, whatever its type says.
    const relabelled = withBody(response, text);
    const isStream = /^(event|data|id):/.test(text);
    if (!isStream && !/^\s*[[{]/.test(text)) return relabelled;
    relabelled.headers.set("content-type", isStream ? "text/event-stream" : "application/json");
    return isStream && relabelled.body
      ? this.#asStream(relabelled, relabelled.body, request)
      : this.#asJson(relabelled, text, request);
  };

  #asJson(response: Response, text: string, request: JSONRPCRequest): Response {
    const json = async () => {
      if (!this.#receive(parseExact(text), request))
        this.#deliver(invalidAnswer(this.#target.server.name, request.id));
      return [];
    };
    return Object.defineProperty(response, "json", { value: json });
  }

  #asStream(
    response: Response,
    body: ReadableStream<Uint8Array>,
    request: JSONRPCRequest | undefined,
  ): Response {
    const { maxMessageBytes, host } = this.#target.settings;
    const rest = takeMessages(body, {
      maxBytes: maxMessageBytes,
      tooLarge: () => this.#tooLarge(),
      onDropped: (id) => {
        if (id === undefined) host.logger.debug(this.#tooLarge().message);
        else this.#deliver(failedAnswer(id, this.#tooLarge()));
      },
      onData: (data) =>
        data.trim() !== "" &&
        this.#receive(
          quietly(() => parseExact(data)),
          request,
        ),
    });
    return withBody(response, rest);
  }

  /** Protocol 2026-07-28 gives some of a request's own errors an HTTP status too. */
  async #refusal(response: Response, request: JSONRPCRequest | undefined): Promise<Response> {
    const { text } = await readUpTo(response, ERROR_BYTES);
    const mayBeAnswer = this.#isModern && request && [400, 404].includes(response.status);
    const answer = mayBeAnswer && quietly(() => parseExact(text));
    if (!isRecord(answer) || answer.id !== request?.id || !answer.error) return withBody(response, text);
    this.#receive(answer, request);
    return new Response(null, { status: 202 });
  }

  /** Returns whether there was an answer among the messages. */
  #receive(body: unknown, request: JSONRPCRequest | undefined): boolean {
    let hasAnswer = false;
    for (const raw of [body].flat().filter(isRecord)) {
      const message = request && isLooseError(raw) ? this.#errorFor(request, raw) : this.#tidy(raw);
      if (!message) continue;
      if (request && "method" in message) this.#hooks.onOrigin(message, this.#callKeys.get(request));
      hasAnswer ||= !("method" in message) && (!request || `${message.id}` === `${request.id}`);
      this.#deliver(message);
    }
    return hasAnswer;
  }

  /** An error with no id, on a request's own response, can be for no other. */
  #errorFor({ id }: JSONRPCRequest, raw: RawMessage): JSONRPCMessage | undefined {
    const message = this.#tidy({ ...raw, id });
    const isForgotten =
      this.#transport?.sessionId && message && "error" in message && saysSessionIsGone(message.error.message);
    if (!isForgotten) return message;
    return failedAnswer(
      id,
      new YardError("SESSION_EXPIRED", `${quoted(this.#target.server.name)} has forgotten the session`),
    );
  }

  async #requireKnownEncoding({ headers, body }: Response): Promise<void> {
    const encoding = headers.get("content-encoding");
    if (encoding === null || DECODED.test(encoding)) return;
    // Where Node has zstd, its `fetch` decodes it.
    if (/^zstd$/i.test(encoding) && "zstdDecompress" in process.getBuiltinModule("node:zlib")) return;
    await body?.cancel();
    const message = `${quoted(this.#target.server.name)} answered in the encoding ${quoted(encoding)}, which was not offered`;
    throw new YardError("INVALID_ANSWER", message, {
      hint: 'Add "Accept-Encoding": "identity" to its "headers". Node 24 reads zstd.',
    });
  }

  #tidy(raw: RawMessage): JSONRPCMessage | undefined {
    return tidyMessage(raw, this.#target.server.name, this.#isModern);
  }

  #deliver(message: JSONRPCMessage): void {
    deliver(this.#transport?.onmessage, message);
  }

  #tooLarge(): YardError {
    return tooLargeError(this.#target.server.name, this.#target.settings.maxMessageBytes);
  }
}
