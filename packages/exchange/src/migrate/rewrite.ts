import { mkdirSync, readdirSync, statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { errorCode, quietly, readTextFile, realTarget, updateFile, YardError } from "@mcpyard/core";

const ROUNDS = 20;
const SETTLE_MS = 100;
const STALE_LOCK_MS = 10_000;

/** The text of a file that its client may be halfway through writing, as `parse` reads it. */
export async function readSettled<T>(file: string, parse: (text: string) => T): Promise<T | undefined> {
  for (let round = 1; ; round++) {
    const text = readTextFile(file);
    if (text === undefined) return undefined;
    const isLast = round === ROUNDS || Date.now() - statSync(file).mtimeMs > 1_000;
    try {
      if (text !== "" || isLast) return parse(text);
    } catch (error) {
      if (isLast || errorCode(error) !== "CONFIG_SYNTAX") throw error;
    }
    await sleep(SETTLE_MS / 2);
  }
}

/**
 * Edits a file that a running client also writes. A client that read it before our write puts the
 * old text back, so `edit` runs again until it finds nothing left to do.
 */
export async function rewrite(file: string, edit: (text: string) => string): Promise<void> {
  for (let round = 0; round < ROUNDS; round++) {
    if ((await readSettled(file, (text) => edit(text) === text)) ?? true) return;
    await joinClientsLock(file);
    try {
      await updateFile(file, (text) => text && edit(text));
    } catch (error) {
      if (errorCode(error) !== "CONFIG_SYNTAX") throw error;
    }
    await sleep(SETTLE_MS);
  }
  throw new YardError("FILE_UNWRITABLE", `${file}: another program keeps undoing the change`, {
    hint: "Close that client, and try again.",
  });
}

/** Claude Code's lock is an empty folder where ours goes. Whoever makes the folder has it. */
async function joinClientsLock(file: string): Promise<void> {
  const lock = `${realTarget(file)}.lock`;
  for (const deadline = Date.now() + 2 * STALE_LOCK_MS; Date.now() < deadline; await sleep(10)) {
    try {
      return mkdirSync(lock);
    } catch (error) {
      if (errorCode(error) !== "EEXIST") return;
    }
    const isOursOrStale = () =>
      readdirSync(lock).length > 0 || Date.now() - statSync(lock).mtimeMs > STALE_LOCK_MS;
    if (quietly(isOursOrStale)) return;
  }
}
