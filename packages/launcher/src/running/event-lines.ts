import { isRecord } from "@mcpyard/core";

export const MAX_EVENT_BYTES = 16 * 1024 * 1024;

const NEWLINE = 0x0a;

/** Finds the JSON objects in a stream of lines. It holds one line at most, and skips one that is too long. */
export class EventLines {
  skippedLongLine = false;
  readonly #onEvent: (event: Record<string, unknown>) => void;
  #pieces: Buffer[] = [];
  #length = 0;

  constructor(onEvent: (event: Record<string, unknown>) => void) {
    this.#onEvent = onEvent;
  }

  write(chunk: Buffer): void {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      this.#add(chunk.subarray(start, end));
      this.endLine();
      start = end + 1;
    }
    this.#add(chunk.subarray(start));
  }

  endLine(): void {
    const line = Buffer.concat(this.#pieces).toString();
    this.#pieces = [];
    this.#length = 0;
    const event = parseEvent(line);
    if (isRecord(event)) this.#onEvent(event);
  }

  #add(piece: Buffer): void {
    this.#length += piece.length;
    if (this.#length <= MAX_EVENT_BYTES) this.#pieces.push(piece);
    else {
      this.#pieces = [];
      this.skippedLongLine = true;
    }
  }
}

/** Agents and their wrappers also print banners. */
function parseEvent(line: string): unknown {
  try {
    return line.startsWith("{") ? JSON.parse(line) : undefined;
  } catch {
    return undefined;
  }
}
