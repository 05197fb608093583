import { EventStream, eventOf } from "./event-stream.js";
import { type Admitted, whenRevoked } from "./identity.js";
import { ACCEPTED, JSON_HEADERS, type Reply } from "./reply.js";

/** Most calls end sooner, and so never pay for the request's abort signal. */
const WATCH_AFTER_MS = 50;
/** A call that runs longer becomes a stream, so that no proxy takes it for dead. */
const FIRST_BYTE_MS = 2_000;

const UNAUTHORIZED: Reply = { status: 401, headers: {} };

export interface ExchangeOptions {
  request: Request;
  sender: Admitted | undefined;
  /** How many requests the body holds. */
  calls: number;
  batch: boolean;
  mayStream: boolean;
  keepAliveMs: number;
  reply(reply: Reply): void;
  /** Called if the client leaves, or its credential is withdrawn, before every call is answered. */
  onLost(): void;
}

/** The answer to one POST: plain JSON if it can be, else an event stream. */
export class Exchange {
  readonly #options: ExchangeOptions;
  #unanswered: number;
  #answers: string[] = [];
  #stream: EventStream | undefined;
  #timer: NodeJS.Timeout;
  #release: (() => void) | undefined;

  constructor(options: ExchangeOptions) {
    this.#options = options;
    this.#unanswered = options.calls;
    this.#timer = setTimeout(() => this.#watch(), WATCH_AFTER_MS);
  }

  /** Sends a message ahead of the answer. False if the client cannot get it. */
  send(json: string): boolean {
    const stream = this.#unanswered > 0 ? this.#openStream() : undefined;
    stream?.write(eventOf(json));
    return stream !== undefined;
  }

  /** Settles one call. A cancelled one has no `json`. */
  answer(json: string | undefined, status = 200): void {
    if (this.#unanswered <= 0) return;
    if (json && this.#stream) this.#stream.write(eventOf(json));
    else if (json) this.#answers.push(json);
    if (--this.#unanswered > 0) return;
    clearTimeout(this.#timer);
    this.#release?.();
    const { batch, reply } = this.#options;
    // A request must be answered with JSON or a stream, so a cancelled one gets an empty stream.
    if (!json && this.#answers.length === 0) this.#openStream();
    if (this.#stream) this.#stream.end();
    else if (this.#answers.length === 0) reply(ACCEPTED);
    else reply({ status, headers: JSON_HEADERS, body: batch ? `[${this.#answers.join()}]` : json });
  }

  #watch(): void {
    const { request, sender, keepAliveMs } = this.#options;
    this.#release = whenRevoked(sender, () => this.#lose(UNAUTHORIZED));
    this.#timer = setTimeout(() => this.#openStream(), Math.min(FIRST_BYTE_MS, keepAliveMs));
    if (request.signal.aborted) this.#lose();
    else request.signal.addEventListener("abort", () => this.#lose());
  }

  #openStream(): EventStream | undefined {
    const { request, mayStream, keepAliveMs, reply } = this.#options;
    if (this.#stream || !mayStream || !acceptsEvents(request)) return this.#stream;
    this.#stream = new EventStream(keepAliveMs, () => this.#lose());
    for (const json of this.#answers.splice(0)) this.#stream.write(eventOf(json));
    reply(this.#stream.reply);
    return this.#stream;
  }

  #lose(reply = ACCEPTED): void {
    if (this.#unanswered <= 0) return;
    this.#unanswered = 0;
    clearTimeout(this.#timer);
    this.#release?.();
    this.#stream?.end();
    this.#options.reply(reply);
    this.#options.onLost();
  }
}

export function acceptsEvents(request: Request): boolean {
  return /text\/event-stream|(text|\*)\/\*/i.test(request.headers.get("accept") ?? "*/*");
}
