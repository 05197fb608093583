import { setTimeout as sleep } from "node:timers/promises";
import { errorCode } from "./errors.js";

const BUSY_MS = 5_000;

/**
 * Runs a file-system step. Windows refuses one on a path that is being deleted, or that a reader or
 * a virus scanner has open, so there it is tried again for a few seconds.
 */
export async function whenFree<T>(step: () => T): Promise<T> {
  for (const deadline = Date.now() + BUSY_MS; ; await sleep(20)) {
    try {
      return step();
    } catch (error) {
      const isBusy =
        process.platform === "win32" && /^(EPERM|EACCES|EBUSY|ENOTEMPTY)$/.test(`${errorCode(error)}`);
      if (!isBusy || Date.now() > deadline) throw error;
    }
  }
}
