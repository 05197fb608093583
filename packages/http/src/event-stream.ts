import type { Reply } from "./reply.js";

/** A reader that has fallen this far behind has stopped, and loses its stream. */
const MAX_BACKLOG = 4 * 1024 * 1024;

const HEADERS = {
  "content-type": "text/event-stream",
  "cache-control": "no-cache, no-transform",
  "x-accel-buffering": "no",
};

const KEEP_ALIVE = ": keep-alive\n\n";

export function eventOf(json: string): string {
  return `event: message\ndata: ${json}\n\n`;
}

/** A server-sent event stream that starts at once, stays awake, and holds little for a slow reader. */
export class EventStream {
  readonly reply: Reply;
  #backlog = KEEP_ALIVE;
  #backlogEvents = 0;
  #open = true;
  #wake: (() => void) | undefined;
  #controller: ReadableStreamDefaultController<Uint8Array> | undefined;
  readonly #timer: NodeJS.Timeout;
  readonly #onLost: () => void;

  /** `onLost` is called if the reader leaves, or stops reading, before `end`. */
  constructor(keepAliveMs: number, onLost: () => void) {
    this.#onLost = onLost;
    this.#timer = setInterval(() => this.#backlog || this.write(KEEP_ALIVE), keepAliveMs).unref();
    const body = new ReadableStream<Uint8Array>(
      {
        start: (controller) => {
          this.#controller = controller;
        },
        pull: () => this.#flush(),
        cancel: () => this.#lose(),
      },
      { highWaterMark: 0 },
    );
    this.reply = { status: 200, headers: HEADERS, body };
  }

  write(text: string): void {
    if (!this.#open) return;
    // One large event does not show that the reader has stopped.
    if (this.#backlog.length > MAX_BACKLOG && this.#backlogEvents > 1) {
      this.#controller?.error(new Error("The client stopped reading its stream"));
      this.#lose();
      return;
    }
    this.#backlog += text;
    this.#backlogEvents++;
    this.#wake?.();
  }

  /** Ends the stream once the reader has everything. */
  end(): void {
    this.#open = false;
    clearInterval(this.#timer);
    this.#wake?.();
  }

  async #flush(): Promise<void> {
    if (this.#open && !this.#backlog) {
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
    }
    if (this.#backlog) this.#controller?.enqueue(Buffer.from(this.#backlog));
    this.#backlog = "";
    this.#backlogEvents = 0;
    if (!this.#open) this.#controller?.close();
  }

  #lose(): void {
    const wasOpen = this.#open;
    this.#controller = undefined;
    this.#backlog = "";
    this.end();
    if (wasOpen) this.#onLost();
  }
}
