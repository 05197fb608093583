const NEWLINE = 0x0a;
/** How much of each end of an oversized line is kept. */
const END_BYTES = 256;

export interface LineHooks {
  /** The line comes with its line break. */
  onLine(line: Buffer): void;
  /** A line has passed the limit, and is being dropped. `head` is its first bytes. */
  onTooLarge(head: Buffer): void;
  /** That line has ended. `tail` is its last bytes. */
  onDropped?(tail: Buffer): void;
}

/** Cuts a byte stream into lines, in linear time, and never holds more than `maxBytes` of one. */
export class LineReader {
  readonly #maxBytes: number;
  readonly #hooks: LineHooks;
  #parts: Buffer[] = [];
  #size = 0;
  /** Set while a line is being dropped. */
  #tail: Buffer | undefined;

  constructor(maxBytes: number, hooks: LineHooks) {
    this.#maxBytes = maxBytes;
    this.#hooks = hooks;
  }

  push(chunk: Buffer): void {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      this.#add(chunk.subarray(start, end + 1));
      this.flush();
      start = end + 1;
    }
    if (start < chunk.length) this.#add(chunk.subarray(start));
  }

  /** Ends the current line. */
  flush(): void {
    const [parts, tail] = [this.#parts, this.#tail];
    this.#parts = [];
    this.#size = 0;
    this.#tail = undefined;
    if (tail) this.#hooks.onDropped?.(tail);
    else if (parts.length > 0)
      this.#hooks.onLine(parts.length === 1 ? (parts[0] as Buffer) : Buffer.concat(parts));
  }

  #add(part: Buffer): void {
    if (this.#tail) {
      this.#tail = tailOf([this.#tail, part]);
      return;
    }
    this.#parts.push(part);
    this.#size += part.length;
    if (this.#size <= this.#maxBytes) return;
    const parts = this.#parts.splice(0);
    this.#tail = tailOf(parts.slice(-END_BYTES));
    this.#hooks.onTooLarge(Buffer.concat(parts, Math.min(END_BYTES, this.#size)));
  }
}

function tailOf(parts: Buffer[]): Buffer {
  return Buffer.concat(parts.map((part) => part.subarray(-END_BYTES))).subarray(-END_BYTES);
}
