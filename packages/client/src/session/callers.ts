import type { CallOptions } from "../options.js";

/** Works out whom a message is for, when it does not say which call it belongs to. */
export class Callers {
  readonly #running = new Set<{ options: CallOptions }>();
  /** Those whose calls got no answer, and may go on. Two are as ambiguous as more, so no more are kept. */
  readonly #abandoned = new Set<unknown>();
  #latest: CallOptions | undefined;
  #hasHadSeveral = false;

  /** Counts a call as running until the returned function is called. */
  track(options: CallOptions): (mayGoOn?: boolean) => void {
    const call = { options };
    this.#hasHadSeveral ||= this.#latest !== undefined && this.#latest.caller !== options.caller;
    this.#latest = options;
    this.#running.add(call);
    return (mayGoOn) => {
      this.#running.delete(call);
      if (mayGoOn && this.#abandoned.size < 2) this.#abandoned.add(options.caller);
    };
  }

  /** The server has answered every call that was given up. */
  forgetAbandoned(): void {
    this.#abandoned.clear();
  }

  /** The running calls, or `undefined` if the server may be at work for several callers. */
  running(): CallOptions[] | undefined {
    const callers = new Set(this.#abandoned);
    for (const { options } of this.#running) if (callers.add(options.caller).size > 1) break;
    if (callers.size > 1) return undefined;
    return [...this.#running].map(({ options }) => options).filter(({ signal }) => !signal?.aborted);
  }

  get hasHadSeveral(): boolean {
    return this.#hasHadSeveral;
  }

  get latest(): CallOptions | undefined {
    return this.#latest;
  }
}
