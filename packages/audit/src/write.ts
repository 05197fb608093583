import { closeSync, fstatSync, mkdirSync, openSync, rmSync, statSync, writeSync } from "node:fs";
import { errorMessage, type Logger, quietly, resolveHost } from "@mcpyard/core";
import type { AuditRecord } from "./record.js";
import { type AuditOptions, logFolder, segmentNumbers, segmentPath } from "./segments.js";

const MAX_BYTES = 64 * 1024 * 1024;
const SEGMENTS = 16;
/** A file is let go of this soon, so there is nothing to close, and a quiet writer finds the newest one. */
const HOLD_MS = 1_000;

/** Where the log is, and how large it may grow. */
export interface AuditLogOptions extends AuditOptions {
  /** The most that the folder holds. The oldest records go first. Default: 64 MiB. */
  maxBytes?: number | undefined;
}

/** Appends to the log. Any number of processes may do so at once, and be killed at any moment. */
export class AuditLog {
  readonly #folder: string;
  readonly #logger: Logger;
  readonly #maxBytes: number;
  readonly #segmentBytes: number;
  #file: { descriptor: number; timer: NodeJS.Timeout; unchecked: number } | undefined;
  #lines = "";
  #flushed: Promise<void> | undefined;
  #hasWarned = false;

  constructor(options: AuditLogOptions = {}) {
    this.#folder = logFolder(options);
    this.#logger = resolveHost(options).logger;
    this.#maxBytes = options.maxBytes ?? MAX_BYTES;
    this.#segmentBytes = this.#maxBytes / SEGMENTS;
  }

  /**
   * Resolves once the record has left this process. It never rejects: a full disk is only warned of. Records that
   * come before `schedule` calls back share one system call. Default: those of this turn of the event loop.
   */
  write(record: AuditRecord, schedule: (flush: () => void) => unknown = setImmediate): Promise<void> {
    this.#add(record);
    if (this.#lines.length > this.#checkEvery) this.#flush();
    this.#flushed ??= new Promise((resolve) =>
      schedule(() => {
        this.#flushed = undefined;
        this.#flush();
        resolve();
      }),
    );
    return this.#flushed;
  }

  /** Writes a record, and any that wait, before it returns. For a writer that expects no other soon. */
  writeNow(record: AuditRecord): void {
    this.#add(record);
    this.#flush();
  }

  #add(record: AuditRecord): void {
    this.#lines += `${JSON.stringify(record)}\n`;
  }

  /** So little that a hundred writers which all miss a file's end still leave the folder within its bound. */
  get #checkEvery(): number {
    return this.#segmentBytes / 256;
  }

  #flush(): void {
    const lines = this.#lines;
    this.#lines = "";
    if (lines === "") return;
    try {
      if (this.#file && this.#file.unchecked > this.#checkEvery) {
        this.#file.unchecked = 0;
        if (fstatSync(this.#file.descriptor).size >= this.#segmentBytes) this.#release();
      }
      const file = this.#file ?? this.#open();
      // The first line break ends whatever a writer that was killed has left unfinished.
      file.unchecked += writeSync(file.descriptor, `\n${lines}`);
      this.#hasWarned = false;
    } catch (error) {
      if (!this.#hasWarned) this.#logger.warn(`The log cannot be written: ${errorMessage(error)}`);
      this.#hasWarned = true;
      this.#release();
    }
  }

  #open() {
    const numbers = segmentNumbers(this.#folder);
    if (numbers.length === 0) mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    let newest = numbers.at(-1) ?? 1;
    if (this.#sizeOf(newest) >= this.#segmentBytes) {
      this.#dropOldest(numbers);
      newest++;
    }
    const descriptor = openSync(segmentPath(this.#folder, newest), "a", 0o600);
    this.#file = { descriptor, timer: setTimeout(() => this.#release(), HOLD_MS).unref(), unchecked: 0 };
    return this.#file;
  }

  /** Leaves room for the next file, and as much again for writers that are late to move on. */
  #dropOldest(numbers: number[]): void {
    let total = 2 * this.#segmentBytes;
    for (const number of numbers.toReversed()) {
      total += this.#sizeOf(number);
      if (total > this.#maxBytes) quietly(() => rmSync(segmentPath(this.#folder, number)));
    }
  }

  #sizeOf(number: number): number {
    return statSync(segmentPath(this.#folder, number), { throwIfNoEntry: false })?.size ?? 0;
  }

  #release(): void {
    const file = this.#file;
    this.#file = undefined;
    clearTimeout(file?.timer);
    if (file) quietly(() => closeSync(file.descriptor));
  }
}
