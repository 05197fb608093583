import { closeSync, fstatSync, openSync, writeFileSync } from "node:fs";
import { type FileHandle, open } from "node:fs/promises";
import { YardError } from "@mcpyard/core";

export const MAX_PAGE_BYTES = 60_000;

const SCAN_BYTES = 256 * 1024;
const NEWLINE = 0x0a;

/** Where to read from: a cursor, which is a byte offset, or the start of the last `tail` lines. */
export interface Position {
  cursor?: string;
  tail: number;
}

export interface Page {
  text: string;
  /** Where `text` starts. */
  offset: number;
  transcriptBytes: number;
  nextCursor?: string;
}

/** What an agent wrote in all its turns. It lives in a file, and only a page at a time is in memory. */
export class Transcript {
  bytes = 0;
  readonly #path: string;
  #descriptor: number | undefined;
  #lastBytes = Buffer.of(NEWLINE);

  constructor(path: string) {
    this.#path = path;
  }

  /** Until `end`, more may come. */
  begin(): void {
    this.#descriptor = openSync(this.#path, "a", 0o600);
    // A write that failed on a full disk may have left a part of itself.
    this.bytes = fstatSync(this.#descriptor).size;
    if (this.#lastBytes.at(-1) !== NEWLINE) this.append(Buffer.of(NEWLINE));
  }

  /** Synchronous, so that an agent that outruns the disk is held back rather than buffered. */
  append(chunk: Buffer): void {
    writeFileSync(this.#descriptor as number, chunk);
    this.bytes += chunk.length;
    this.#lastBytes = Buffer.concat([this.#lastBytes, chunk.subarray(-3)]).subarray(-3);
  }

  end(): void {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
    this.#descriptor = undefined;
  }

  /** Whether reading at `cursor` would give any text. An unfinished character does not count. */
  hasTextAt(cursor: string): boolean {
    return this.#offsetOf(cursor) < this.bytes - (this.#lastBytes.length - wholeCharacters(this.#lastBytes));
  }

  /** Throws `CURSOR_INVALID`. */
  #offsetOf(cursor: string): number {
    if (/^\d+$/.test(cursor) && Number(cursor) <= this.bytes) return Number(cursor);
    throw new YardError("CURSOR_INVALID", "That is not a cursor of this transcript", {
      hint: 'Pass a nextCursor as it came, or "0" for the start.',
    });
  }

  async read({ cursor, tail }: Position): Promise<Page> {
    const transcriptBytes = this.bytes;
    const isGrowing = this.#descriptor !== undefined;
    const file = await open(this.#path);
    try {
      const offset =
        cursor === undefined ? await startOfTail(file, transcriptBytes, tail) : this.#offsetOf(cursor);
      const bytes = await readRange(file, offset, Math.min(offset + MAX_PAGE_BYTES, transcriptBytes));
      const isCut = offset + bytes.length < transcriptBytes;
      // A page ends with a line if it can, and never inside a character.
      const length =
        (isCut && bytes.lastIndexOf(NEWLINE) + 1) ||
        (isCut || isGrowing ? wholeCharacters(bytes) : bytes.length);
      const next = isCut || isGrowing ? { nextCursor: `${offset + length}` } : {};
      return { text: bytes.toString("utf8", 0, length), offset, transcriptBytes, ...next };
    } finally {
      await file.close();
    }
  }
}

async function readRange(file: FileHandle, start: number, end: number, into = Buffer.alloc(end - start)) {
  const { bytesRead } = await file.read(into, 0, end - start, start);
  return into.subarray(0, bytesRead);
}

async function startOfTail(file: FileHandle, size: number, lines: number): Promise<number> {
  const scratch = Buffer.alloc(Math.min(size, SCAN_BYTES));
  let left = lines;
  // The last byte belongs to the last line, even if it is a line break.
  for (let end = size - 1; end > 0; end -= SCAN_BYTES) {
    const start = Math.max(0, end - SCAN_BYTES);
    let block = await readRange(file, start, end, scratch);
    for (let at = block.lastIndexOf(NEWLINE); at !== -1; at = block.lastIndexOf(NEWLINE)) {
      if (--left === 0) return start + at + 1;
      block = block.subarray(0, at);
    }
  }
  return 0;
}

/** How many of these bytes come before a last, unfinished UTF-8 character. */
export function wholeCharacters(bytes: Buffer): number {
  for (let back = 1; back <= Math.min(3, bytes.length); back++) {
    // A character's first byte gives its length as leading ones. Those after it have a single one.
    const ones = Math.clz32(~((bytes.at(-back) as number) << 24));
    if (ones !== 1) return ones > back ? bytes.length - back : bytes.length;
  }
  return bytes.length;
}
