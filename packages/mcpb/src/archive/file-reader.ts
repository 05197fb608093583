import { readSync } from "node:fs";
import { Readable } from "node:stream";
import yauzl from "yauzl";

export const CHUNK_BYTES = 1024 * 1024;
const READ_AHEAD_BYTES = 64 * 1024;

interface Stretch {
  readonly start: number;
  readonly bytes: Buffer;
}

/** Reads synchronously: for the small files that fill a bundle, a trip to the thread pool costs more than the read. */
export class FileReader extends yauzl.RandomAccessReader {
  /** The last two that were used, since unpacking goes back and forth between the directory and the files. */
  #stretches: Stretch[] = [];

  constructor(readonly descriptor: number) {
    super();
  }

  /** Fewer than `length` at the end of the file. */
  bytes(start: number, length: number): Buffer {
    const holds = (each: Stretch) => each.start <= start && start + length <= each.start + each.bytes.length;
    const stretch = this.#stretches.find(holds) ?? this.#readStretch(start, length);
    const [last] = this.#stretches;
    if (stretch !== last) this.#stretches = last ? [stretch, last] : [stretch];
    return stretch.bytes.subarray(start - stretch.start, start - stretch.start + length);
  }

  override read(
    buffer: Buffer,
    offset: number,
    length: number,
    position: number,
    done: (error: Error | null, count?: number) => void,
  ): void {
    done(null, this.bytes(position, length).copy(buffer, offset));
  }

  override _readStreamForRange(start: number, end: number): Readable {
    const reader = this;
    function* chunks() {
      for (let at = start; at < end; at += CHUNK_BYTES)
        yield reader.bytes(at, Math.min(CHUNK_BYTES, end - at));
    }
    return Readable.from(chunks(), { objectMode: false });
  }

  #readStretch(start: number, length: number): Stretch {
    const buffer = Buffer.allocUnsafe(Math.max(length, READ_AHEAD_BYTES));
    return { start, bytes: buffer.subarray(0, readSync(this.descriptor, buffer, 0, buffer.length, start)) };
  }
}
