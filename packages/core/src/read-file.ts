import { closeSync, constants, fstatSync, openSync, readFileSync } from "node:fs";
import { errorCode, errorMessage, YardError } from "./errors.js";

const MIB = 1024 * 1024;

export const MAX_FILE_BYTES = 64 * MIB;

/**
 * The text of a UTF-8 file, or `undefined` when there is none. A byte-order mark is kept, so that
 * an edit can write it back.
 */
export function readTextFile(path: string, maxBytes = MAX_FILE_BYTES): string | undefined {
  let descriptor: number | undefined;
  try {
    // Non-blocking, because a repository can link its config to a pipe or a device.
    descriptor = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    const stats = fstatSync(descriptor);
    if (!stats.isFile()) throw new YardError("FILE_UNREADABLE", `${path}: not a regular file`);
    if (stats.size > maxBytes) {
      throw new YardError("LIMIT_EXCEEDED", `${path}: larger than the limit of ${maxBytes / MIB} MiB`);
    }
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(readFileSync(descriptor));
  } catch (cause) {
    if (cause instanceof YardError) throw cause;
    const code = errorCode(cause);
    if (code === "ENOENT" || code === "ENOTDIR") return undefined;
    const reason =
      code === "ERR_ENCODING_INVALID_ENCODED_DATA"
        ? "not UTF-8 text; save it as UTF-8"
        : `cannot be read (${errorMessage(cause)})`;
    throw new YardError("FILE_UNREADABLE", `${path}: ${reason}`, { cause });
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
