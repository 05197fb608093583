import { accessSync, chmodSync, chownSync, constants, renameSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { errorCode, errorMessage, YardError } from "./errors.js";
import { withLock } from "./lock.js";
import { realTarget } from "./paths.js";
import { MAX_FILE_BYTES, readTextFile } from "./read-file.js";
import { whenFree } from "./when-free.js";

export interface WriteOptions {
  /** The mode of a file that does not exist yet. Default: 0600. */
  mode?: number;
}

/**
 * Locks a file, reads it again and replaces it atomically with what `edit` returns. Its mode, owner
 * and links stay. Nothing is written if `edit` throws or returns its input. Resolves to whether the
 * file changed.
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
    return after === before ? undefined : after;
  });
}

/** Replaces a file atomically, whatever it held. For caches and files that have a single writer. */
export async function replaceFile(path: string, text: string, options: WriteOptions = {}): Promise<void> {
  await replaceUnderLock(path, options, () => text);
}

async function replaceUnderLock(
  path: string,
  { mode = 0o600 }: WriteOptions,
  content: (target: string) => string | undefined,
): Promise<boolean> {
  try {
    const target = realTarget(path);
    return await withLock(target, async (scratch) => {
      const text = content(target);
      if (text === undefined) return false;
      const draft = join(scratch, "draft");
      const old = statSync(target, { throwIfNoEntry: false });
      // A rename would replace a file that its owner made read-only.
      if (old) accessSync(target, constants.W_OK);
      writeFileSync(draft, text, { mode: old ? 0o600 : mode, flush: true });
      if (old) chmodSync(draft, old.mode);
      if (old && process.getuid?.() === 0) chownSync(draft, old.uid, old.gid);
      await whenFree(() => renameSync(draft, target));
      return true;
    });
  } catch (cause) {
    if (cause instanceof YardError || !errorCode(cause)) throw cause;
    throw new YardError("FILE_UNWRITABLE", `${path} could not be written (${errorMessage(cause)})`, {
      cause,
      hint: "The file is unchanged. Check the disk's free space and the folder's permissions.",
    });
  }
}
