import { statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { quietly } from "./quietly.js";

/** A file's times move in ticks, so a change this close to a reading may not show in them. */
const TICK_MS = 20;
const SETTLE_MS = 50;

/**
 * Tells whether any of a few files has changed since they were read. Looking at them is simpler than a
 * watcher, and also sees links, atomic replacements, network folders and files that do not exist yet.
 */
export class FileStamps {
  readonly #paths: readonly string[];
  readonly #existing: readonly string[];
  readonly #stamp: string | undefined;

  /** `readAt` is when reading the files began. */
  constructor(paths: readonly string[], readAt: number) {
    this.#paths = paths;
    const stats = paths.map(statOf);
    this.#existing = paths.filter((_, index) => stats[index]);
    const isSettled = stats.every(
      (file) => !file || file.ctimeMs < readAt - TICK_MS || file.ctimeMs > Date.now() + TICK_MS,
    );
    this.#stamp = isSettled ? stampOf(stats) : undefined;
  }

  haveChanged(): boolean {
    return this.#now() !== this.#stamp;
  }

  /** Editors empty or remove a file for a moment as they save, and reading it then would stop its servers. */
  async haveChangedAndSettled(): Promise<boolean> {
    const seen = this.#now();
    if (seen === this.#stamp) return false;
    await sleep(SETTLE_MS, undefined, { ref: false });
    return this.#now() === seen;
  }

  /** Resolves once no file that was there is missing, as one is in the middle of a save, or after a short wait. */
  async atRest(): Promise<void> {
    const deadline = Date.now() + 2 * SETTLE_MS;
    while (this.#existing.some((path) => !statOf(path)) && Date.now() < deadline) await sleep(TICK_MS);
  }

  #now(): string {
    return stampOf(this.#paths.map(statOf));
  }
}

/** What is known of a file, or nothing if it cannot be looked at. */
export function statOf(path: string) {
  return quietly(() => statSync(path, { throwIfNoEntry: false }));
}

function stampOf(stats: ReturnType<typeof statOf>[]): string {
  return stats.map((file) => file && `${file.ino}:${file.size}:${file.ctimeMs}`).join();
}
