import type { CallOptions } from "../options.js";

/** Works out whom a message is for, when it does not say which call it belongs to. */
export class Callers {
  readonly #running = new Map<number, CallOptions>();
  readonly #origins = new WeakMap<object, CallOptions>();
  #lastKey = 0;
  /** Those whose calls got no answer, and may go on. Two are as ambiguous as more, so no more are kept. */
  readonly #abandoned = new Set<unknown>();
  #latest: CallOptions | undefined;
  #hasHadSeveral = false;
  #speaksBetweenCalls = false;

  /** Counts a call as running until `end`. Its `key` goes with its requests to the transport. */
  track(options: CallOptions): { key: number; end(mayGoOn?: boolean): void } {
    const key = ++this.#lastKey;
    this.#hasHadSeveral ||= this.#latest !== undefined && this.#latest.caller !== options.caller;
    this.#latest = options;
    this.#running.set(key, options);
    const end = (mayGoOn?: boolean) => {
      this.#running.delete(key);
      if (mayGoOn && this.#abandoned.size < 2) this.#abandoned.add(options.caller);
    };
    return { key, end };
  }

  /** A server's request has come on the stream of that call, and so can be for no other. */
  noteOrigin(request: object, key: unknown): void {
    const options = this.#running.get(key as number);
    if (options) this.#origins.set(request, options);
  }

  /** The calls that a server's request may be for, or `undefined` if those are of several callers. */
  concernedBy(request: object): CallOptions[] | undefined {
    const origin = this.#origins.get(request);
    return origin ? [origin] : this.running();
  }

  /** The server has answered every call that was given up. */
  forgetAbandoned(): void {
    this.#abandoned.clear();
  }

  /** The running calls, or `undefined` if the server may be at work for several callers. */
  running(): CallOptions[] | undefined {
    const callers = new Set(this.#abandoned);
    for (const options of this.#running.values()) if (callers.add(options.caller).size > 1) break;
    if (callers.size > 1) return undefined;
    return [...this.#running.values()].filter(({ signal }) => !signal?.aborted);
  }

  /** The call that a log message, or its like, must be of. */
  forNotice(): { call: CallOptions; hasEnded: boolean } | undefined {
    const calls = this.running();
    const call = calls?.findLast((candidate) => candidate.onLog);
    // Then what it says during a call may just as well be left over from another.
    if (calls?.length === 0 && this.#latest) this.#speaksBetweenCalls = true;
    if (this.#hasHadSeveral && (this.#speaksBetweenCalls || !call)) return undefined;
    return call ? { call, hasEnded: false } : this.#latest && { call: this.#latest, hasEnded: true };
  }

  get hasHadSeveral(): boolean {
    return this.#hasHadSeveral;
  }

  get latest(): CallOptions | undefined {
    return this.#latest;
  }
}
