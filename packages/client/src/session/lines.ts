import { LineReader } from "@mcpyard/core";

const VERSION = String.raw`"jsonrpc"\s*:\s*"2\.0"`;
const ID = String.raw`"id"\s*:\s*(\d+)\s*`;
const ID_FIRST = new RegExp(
  String.raw`^[^{]*\{\s*(?:${VERSION}\s*,\s*)?${ID},\s*(?:${VERSION}\s*,\s*)?"(?:result|error)"`,
);
const ID_LAST = new RegExp(String.raw`[,{]\s*${ID}(?:,\s*${VERSION}\s*)?\}\s*$`);

export interface MessageHooks {
  /** The line comes with its line break. */
  onLine(line: Buffer): void;
  /** A line was dropped. `id` is that of the request which it answered, if its ends show that. */
  onTooLarge(id: number | undefined): void;
}

/** Reads a server's messages, a line each. */
export function messageLines(maxBytes: number, { onLine, onTooLarge }: MessageHooks): LineReader {
  let leadingId: number | undefined;
  return new LineReader(maxBytes, {
    onLine,
    onTooLarge(head) {
      leadingId = idIn(head, ID_FIRST);
      if (leadingId !== undefined) onTooLarge(leadingId);
    },
    onDropped(tail) {
      if (leadingId === undefined) onTooLarge(idIn(tail, ID_LAST));
    },
  });
}

function idIn(end: Buffer, pattern: RegExp): number | undefined {
  const digits = pattern.exec(end.toString())?.[1];
  return digits === undefined ? undefined : Number(digits);
}
