// One request and its answer, as plain values. `fetch`'s headers, streams and signals cost several times
// as much as the rest of a call.

export interface Outgoing {
  readonly url: URL;
  readonly method: "GET" | "POST" | "DELETE";
  /** Their names are in lower case. */
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: string;
  readonly controller: Controller;
}

export interface Incoming {
  readonly status: number;
  readonly headers: Pick<Headers, "get" | "getSetCookie">;
  readonly body: Body;
}

export interface Body {
  /** Resolves at the body's end. If `onChunk` throws, the rest is never read. */
  read(onChunk: (chunk: Buffer) => void): Promise<void>;
  cancel(): Promise<void>;
}

export type Send = (request: Outgoing) => Promise<Incoming>;

/** Aborts one request, as an `AbortController` does, but makes a signal only for those who need one. */
export class Controller {
  isAborted = false;
  /** Whether it is known to have had a connection, so that the server may have got it. */
  hasLeft = false;
  /** Set by whatever is carrying the request. */
  onAbort: (() => void) | undefined;
  #standard: AbortController | undefined;

  static following(signal: AbortSignal): Controller {
    const controller = new Controller();
    if (signal.aborted) controller.abort();
    else signal.addEventListener("abort", () => controller.abort(), { once: true });
    return controller;
  }

  get signal(): AbortSignal {
    this.#standard ??= new AbortController();
    if (this.isAborted) this.#standard.abort();
    return this.#standard.signal;
  }

  abort(): void {
    this.isAborted = true;
    this.#standard?.abort();
    this.onAbort?.();
  }
}

/** How much of a refusal is read. */
export const ERROR_BYTES = 64 * 1024;

const decoder = new TextDecoder();

/** A body's text up to `maxBytes`. The rest is never read. */
export async function readUpTo(body: Body, maxBytes: number): Promise<{ text: string; isCut: boolean }> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    await body.read((chunk) => {
      chunks.push(chunk);
      size += chunk.length;
      if (size > maxBytes) throw new RangeError("The body is over its limit");
    });
  } catch (error) {
    if (size <= maxBytes) throw error;
  }
  const isCut = size > maxBytes;
  const bytes = chunks.length === 1 && !isCut ? chunks[0] : Buffer.concat(chunks, Math.min(size, maxBytes));
  return { text: decoder.decode(bytes), isCut };
}

/** A body that has been read already. */
export function bodyOf(text: string): Body {
  return { read: async (onChunk) => onChunk(Buffer.from(text)), cancel: async () => {} };
}

/** Reads a body that nobody needs. A short one leaves its connection fit for the next request. */
export function skip(body: Body): void {
  readUpTo(body, ERROR_BYTES).catch(() => {});
}
