import { accessSync, chmodSync, chownSync, constants, renameSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { errorCode, errorMessage, YardError } from "./errors.js";
import { withLock } from "./lock.js";
import { realTarget } from "./paths.js";
import { isPlaceholder } from "./placeholder.js";
import { MAX_FILE_BYTES, readTextFile } from "./read-file.js";
import { whenFree } from "./when-free.js";

const MAX_ROUNDS = 20;

/** Who may read a file that is written. */
export interface WriteOptions {
  /** The mode of a file that does not exist yet. Default: 0600. */
  mode?: number;
  /** Whether the new text is for the owner alone. Then other users lose their access to the file. */
  isPrivate?(text: string): boolean;
}

/**
 * Locks a file, reads it again and replaces it atomically with what `edit` returns. Its mode, owner
 * and links stay. Nothing is written if `edit` throws or returns its input. Resolves to whether the
 * file changed. `edit` runs again if another program has written to the file meanwhile.
 */
export function updateFile(
  path: string,
  edit: (text: string | undefined) => string | undefined,
  options: WriteOptions = {},
): Promise<boolean> {
  return replaceUnderLock(path, options, (target) => {
    const before = readTextFile(target);
    const after = edit(before);
    if (after !== undefined && Buffer.byteLength(after) > MAX_FILE_BYTES) {
      throw new YardError("LIMIT_EXCEEDED", `${path}: the change would take it past the limit of 64 MiB`);
    }
    return after === undefined || after === before
      ? undefined
      : { text: after, isCurrent: () => readTextFile(target) === before };
  });
}

/** Replaces a file atomically, whatever it held. For caches and files that have a single writer. */
export async function replaceFile(path: string, text: string, options: WriteOptions = {}): Promise<void> {
  await replaceUnderLock(path, options, () => ({ text, isCurrent: () => true }));
}

async function replaceUnderLock(
  path: string,
  { mode = 0o600, isPrivate }: WriteOptions,
  content: (target: string) => { text: string; isCurrent(): boolean } | undefined,
): Promise<boolean> {
  try {
    const target = realTarget(path);
    return await withLock(target, async (scratch) => {
      for (let round = 1; round <= MAX_ROUNDS; round++) {
        const next = content(target);
        if (!next) return false;
        const draft = join(scratch, `draft${round === 1 ? "" : round}`);
        const old = statSync(target, { throwIfNoEntry: false });
        // A rename would replace a file that its owner made read-only.
        if (old) accessSync(target, constants.W_OK);
        const allowed = isPrivate?.(next.text) ? 0o700 : 0o7777;
        writeFileSync(draft, next.text, { mode: old ? 0o600 : mode & allowed, flush: true });
        if (old) chmodSync(draft, old.mode & allowed);
        if (old && process.getuid?.() === 0) chownSync(draft, old.uid, old.gid);
        // Other programs do not take our lock.
        if (!next.isCurrent()) continue;
        const wasPlaceholder = isPlaceholder(target);
        await whenFree(() => renameSync(draft, target));
        // Now, since the user's next command may be `git add`.
        if (wasPlaceholder) (await import("./process/git-exclude.js")).relistPlaceholders(dirname(target));
        return true;
      }
      throw new YardError(
        "FILE_UNWRITABLE",
        `${path} could not be written: another program keeps changing it`,
      );
    });
  } catch (cause) {
    if (cause instanceof YardError || !errorCode(cause)) throw cause;
    throw new YardError("FILE_UNWRITABLE", `${path} could not be written (${errorMessage(cause)})`, {
      cause,
      hint: "The file is unchanged. Check the disk's free space and the folder's permissions.",
    });
  }
}
