import { errorMessage, type Logger } from "@mcpyard/core";
import type { Catalogue } from "./catalogue.js";
import type { Roots, Scanner } from "./scanner.js";

/** Long enough for a client's handshake to go first. */
const FIRST_SCAN_MS = 100;
/** An editor's save, or a checkout, is many events. */
const SETTLE_MS = 50;

export interface Update {
  before: Catalogue | undefined;
  after: Catalogue;
}

/** The current catalogue, kept up to date by one scan at a time. */
export class Library {
  readonly #roots: Roots;
  readonly #logger: Logger;
  readonly #onUpdate: (update: Update) => void;
  readonly #closed = new AbortController();
  #scanner: Scanner | undefined;
  #catalogue: Catalogue | undefined;
  #first: Promise<Catalogue> | undefined;
  #queue: Promise<unknown> = Promise.resolve();
  #timer: NodeJS.Timeout | undefined;
  #isDue = false;

  constructor(roots: Roots, logger: Logger, onUpdate: (update: Update) => void) {
    this.#roots = roots;
    this.#logger = logger;
    this.#onUpdate = onUpdate;
    this.#timer = setTimeout(
      () => Promise.resolve(this.current()).catch(this.#report),
      FIRST_SCAN_MS,
    ).unref();
  }

  current(): Catalogue | Promise<Catalogue> {
    if (this.#catalogue) return this.#catalogue;
    this.#first ??= this.#scan().then(({ after }) => after);
    return this.#first;
  }

  /** Looks at every folder again, watched or not. */
  async reload(): Promise<Update> {
    await this.current();
    return this.#scan(() => this.#scanner?.folders.forget());
  }

  async close(): Promise<void> {
    this.#closed.abort();
    clearTimeout(this.#timer);
    await this.#queue;
    this.#scanner?.folders.close();
  }

  readonly #report = (error: unknown) => {
    if (!this.#closed.signal.aborted) this.#logger.warn(`Skills could not be read: ${errorMessage(error)}`);
  };

  #scanSoon(): void {
    if (this.#isDue || this.#closed.signal.aborted) return;
    this.#isDue = true;
    const begin = () => {
      this.#isDue = false;
    };
    this.#timer = setTimeout(() => this.#scan(begin).catch(this.#report), SETTLE_MS).unref();
  }

  #scan(begin?: () => void): Promise<Update> {
    const scanning = this.#queue.then(async () => {
      const { signal } = this.#closed;
      signal.throwIfAborted();
      // The YAML and glob libraries load only now, so that the handshake does not wait for them.
      this.#scanner ??= new (await import("./scanner.js")).Scanner(this.#roots, () => this.#scanSoon());
      begin?.();
      const before = this.#catalogue;
      const after = await this.#scanner.scan(before, signal);
      this.#catalogue = after;
      this.#onUpdate({ before, after });
      return { before, after };
    });
    this.#queue = scanning.catch(() => {});
    return scanning;
  }
}
