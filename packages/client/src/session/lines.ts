const NEWLINE = 0x0a;
/** How much of each end of an oversized line is kept, to find whose answer it was. */
const END_BYTES = 256;

const VERSION = String.raw`"jsonrpc"\s*:\s*"2\.0"`;
const ID = String.raw`"id"\s*:\s*(\d+)\s*`;
const ID_FIRST = new RegExp(
  String.raw`^[^{]*\{\s*(?:${VERSION}\s*,\s*)?${ID},\s*(?:${VERSION}\s*,\s*)?"(?:result|error)"`,
);
const ID_LAST = new RegExp(String.raw`[,{]\s*${ID}(?:,\s*${VERSION}\s*)?\}\s*$`);

export interface LineHooks {
  /** The line comes with its line break. */
  onLine(line: Buffer): void;
  /** A line was dropped. `id` is that of the request which it answered, if its ends show that. */
  onTooLarge(id: number | undefined): void;
}

/** Cuts a byte stream into lines, in linear time, and never holds more than `maxBytes` of one. */
export class LineReader {
  readonly #maxBytes: number;
  readonly #hooks: LineHooks;
  #parts: Buffer[] = [];
  #size = 0;
  #dropping: { tail: Buffer; reported: boolean } | undefined;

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
    const [parts, dropped] = [this.#parts, this.#dropping];
    this.#parts = [];
    this.#size = 0;
    this.#dropping = undefined;
    if (parts.length > 0)
      this.#hooks.onLine(parts.length === 1 ? (parts[0] as Buffer) : Buffer.concat(parts));
    else if (dropped && !dropped.reported) this.#hooks.onTooLarge(idIn(dropped.tail, ID_LAST));
  }

  #add(part: Buffer): void {
    if (this.#dropping) {
      this.#dropping.tail = tailOf([this.#dropping.tail, part]);
      return;
    }
    this.#parts.push(part);
    this.#size += part.length;
    if (this.#size <= this.#maxBytes) return;
    const parts = this.#parts.splice(0);
    const id = idIn(Buffer.concat(parts, Math.min(END_BYTES, this.#size)), ID_FIRST);
    this.#dropping = { tail: tailOf(parts.slice(-END_BYTES)), reported: id !== undefined };
    if (id !== undefined) this.#hooks.onTooLarge(id);
  }
}

function tailOf(parts: Buffer[]): Buffer {
  return Buffer.concat(parts.map((part) => part.subarray(-END_BYTES))).subarray(-END_BYTES);
}

function idIn(end: Buffer, pattern: RegExp): number | undefined {
  const digits = pattern.exec(end.toString())?.[1];
  return digits === undefined ? undefined : Number(digits);
}
