import { closeSync, openSync, readSync, statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { errorCode, isRecord, quietly } from "@mcpyard/core";
import type { AuditRecord } from "./record.js";
import { type AuditOptions, logFolder, segmentNumbers, segmentPath } from "./segments.js";

const CHUNK_BYTES = 256 * 1024;
const NEWLINE = 0x0a;
const FOLLOW_INTERVAL_MS = 150;

/** Which records to read. */
export interface LogQuery extends AuditOptions {
  server?: string | undefined;
  project?: string | undefined;
  event?: AuditRecord["event"] | undefined;
  since?: Date | undefined;
  /** Only the last so many of those that fit. */
  last?: number | undefined;
}

/** Reads the records that fit a query, oldest first. A line that was left unfinished is passed over. */
export class LogReader {
  readonly #folder: string;
  readonly #query: LogQuery;
  readonly #since: string;
  /** What the text of every line that fits must hold. Looking for it is far cheaper than parsing. */
  readonly #marks: string[];
  /** How far each file has been read. */
  readonly #offsets = new Map<number, number>();
  /** One for all chunks, since a new one for each costs more than the reading. */
  readonly #buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  #isFirstReading = true;

  constructor(query: LogQuery = {}) {
    this.#folder = logFolder(query);
    this.#query = query;
    this.#since = query.since?.toISOString() ?? "";
    this.#marks = (["server", "project", "event"] as const).flatMap((key) =>
      query[key] === undefined ? [] : `"${key}":${JSON.stringify(query[key])}`,
    );
  }

  /** Whatever has been written since the last reading, in batches. */
  *batches(): Generator<AuditRecord[]> {
    const { last } = this.#query;
    const numbers = segmentNumbers(this.#folder);
    const wantsEnd = this.#isFirstReading && last !== undefined;
    this.#isFirstReading = false;
    if (wantsEnd) yield this.#readEnd(numbers, last);
    else for (const number of numbers) yield* this.#readOn(number);
  }

  /** Like `batches`, and then goes on with new records until the signal aborts. */
  async *follow(signal?: AbortSignal): AsyncGenerator<AuditRecord[]> {
    while (!signal?.aborted) {
      yield* this.batches();
      await sleep(FOLLOW_INTERVAL_MS, undefined, { signal }).catch(() => {});
    }
  }

  *#readOn(number: number): Generator<AuditRecord[]> {
    const path = segmentPath(this.#folder, number);
    const { size = 0, mtimeMs = 0 } = statSync(path, { throwIfNoEntry: false }) ?? {};
    let offset = this.#offsets.get(number) ?? 0;
    // It was deleted and begun again.
    if (offset > size) offset = 0;
    if (this.#isTooOld(mtimeMs)) offset = size;
    while (offset < size) {
      const chunk = readPart(path, offset, this.#buffer);
      const end = chunk.lastIndexOf(NEWLINE) + 1 || (chunk.length === CHUNK_BYTES ? CHUNK_BYTES : 0);
      if (end === 0) break;
      offset += end;
      yield this.#parse(chunk.subarray(0, end));
    }
    this.#offsets.set(number, offset);
  }

  #readEnd(numbers: number[], count: number): AuditRecord[] {
    const batches: AuditRecord[][] = [];
    let missing = count;
    for (const number of numbers.toReversed()) {
      const path = segmentPath(this.#folder, number);
      const { size = 0, mtimeMs = 0 } = statSync(path, { throwIfNoEntry: false }) ?? {};
      this.#offsets.set(number, size);
      for (let end = size; end > 0 && missing > 0 && !this.#isTooOld(mtimeMs); ) {
        const start = Math.max(end - CHUNK_BYTES, 0);
        const chunk = readPart(path, start, this.#buffer.subarray(0, end - start));
        const [first, finished] = [
          start === 0 ? 0 : chunk.indexOf(NEWLINE) + 1,
          chunk.lastIndexOf(NEWLINE) + 1,
        ];
        if (end === size) this.#offsets.set(number, start + finished);
        const records = this.#parse(chunk.subarray(first, finished)).slice(-missing);
        batches.push(records);
        missing -= records.length;
        end = first < chunk.length ? start + first : start;
      }
    }
    return batches.reverse().flat();
  }

  /** Some file systems keep times to two seconds. */
  #isTooOld(mtimeMs: number): boolean {
    return mtimeMs + 2_000 < (this.#query.since?.getTime() ?? 0);
  }

  #parse(lines: Buffer): AuditRecord[] {
    const { server, project, event } = this.#query;
    return linesWith(this.#marks[0], lines)
      .filter((line) => line.endsWith("}") && this.#marks.every((mark) => line.includes(mark)))
      .map((line) => quietly(() => JSON.parse(line)))
      .filter(
        (record): record is AuditRecord =>
          isRecord(record) &&
          typeof record.time === "string" &&
          record.time >= this.#since &&
          record.server === (server ?? record.server) &&
          record.project === (project ?? record.project) &&
          record.event === (event ?? record.event),
      );
  }
}

/** The records that fit, oldest first. For more than fits in memory, use a `LogReader`. */
export function readLog(query: LogQuery = {}): AuditRecord[] {
  return [...new LogReader(query).batches()].flat();
}

/** Only those are decoded. */
function linesWith(mark: string | undefined, lines: Buffer): string[] {
  if (mark === undefined) return lines.toString().split("\n");
  const found: string[] = [];
  for (let at = lines.indexOf(mark); at >= 0; ) {
    const newline = lines.indexOf(NEWLINE, at);
    const end = newline < 0 ? lines.length : newline;
    found.push(lines.toString("utf8", lines.lastIndexOf(NEWLINE, at) + 1, end));
    at = lines.indexOf(mark, end);
  }
  return found;
}

/** Empty if a writer has dropped the file meanwhile. */
function readPart(path: string, start: number, buffer: Buffer): Buffer {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, "r");
    return buffer.subarray(0, readSync(descriptor, buffer, 0, buffer.length, start));
  } catch (error) {
    if (errorCode(error) === "ENOENT") return Buffer.alloc(0);
    throw error;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
