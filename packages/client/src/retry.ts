// When to try again. Starts, listings, streams, subscriptions and readings of the config all go by this.
import { setTimeout as sleep } from "node:timers/promises";
import { type ErrorCode, errorCode } from "@mcpyard/core";

const FIRST_MS = 250;
/** The longest pause in the first minute or so of an outage. */
const SOON_MS = 4_000;
/** From then on a pause is this share of the outage so far, so that a lasting fault costs little. */
const SHARE = 1 / 20;
const LONGEST_MS = 300_000;
/** What fails again sooner than this had not recovered. */
const STEADY_MS = 5_000;
/** How long a harmless request may go unanswered before it is also sent a second time. */
const PATIENCE_MS = 4_000;

const NEED_A_PERSON = new Set<unknown>([
  "AUTH_REQUIRED",
  "SCOPE_INSUFFICIENT",
  "SERVER_IS_GATEWAY",
] satisfies ErrorCode[]);

/** Whether time alone may cure it. A call tries again in any case. */
export const mayPass = (error: unknown): boolean => !NEED_A_PERSON.has(errorCode(error));

/** The pauses between the tries of one step. */
export class Backoff {
  #failures = 0;
  #failingSince = 0;
  #succeededAt: number | undefined;
  #timer: NodeJS.Timeout | undefined;

  succeeded(): void {
    this.cancel();
    this.#succeededAt ??= Date.now();
  }

  /** The step has failed. Runs `retry` after the next pause, unless a try is due already. */
  later(retry: () => void): void {
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      retry();
    }, this.#nextPause()).unref();
  }

  /** The step has failed. Resolves after the next pause. `isAwaited` keeps the process alive meanwhile. */
  pause(signal?: AbortSignal, isAwaited = false): Promise<void> {
    return sleep(this.#nextPause(), undefined, { signal, ref: isAwaited });
  }

  cancel(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  #nextPause(): number {
    const now = Date.now();
    if (this.#succeededAt !== undefined && now - this.#succeededAt > STEADY_MS) this.#failures = 0;
    this.#succeededAt = undefined;
    if (this.#failures === 0) this.#failingSince = now;
    return Math.min(FIRST_MS * 2 ** this.#failures++, longestPause(now - this.#failingSince));
  }
}

const longestPause = (outageMs: number) => Math.min(Math.max(SOON_MS, outageMs * SHARE), LONGEST_MS);

/**
 * Runs a step that does no harm if it runs twice, such as a listing. A stalled try cannot be told from a slow
 * one, so the first is never given up: a second runs beside it, and is replaced while both are silent.
 * Only the first can fail the step. The tries that lose are aborted.
 */
export function despiteStalls<T>(attempt: (signal: AbortSignal) => Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const [first, startedAt] = [new AbortController(), Date.now()];
    let second: AbortController | undefined;
    let timer = setTimeout(tryBeside, PATIENCE_MS).unref();
    function end(kept: AbortController): void {
      clearTimeout(timer);
      for (const one of [first, second]) if (one !== kept) one?.abort();
    }
    function run(own: AbortController): void {
      attempt(own.signal).then(
        (value) => {
          if (own.signal.aborted) return;
          end(own);
          resolve(value);
        },
        (error) => {
          if (own !== first || own.signal.aborted) return;
          end(own);
          reject(error);
        },
      );
    }
    function tryBeside(): void {
      second?.abort();
      second = new AbortController();
      timer = setTimeout(tryBeside, longestPause(Date.now() - startedAt)).unref();
      run(second);
    }
    run(first);
  });
}
