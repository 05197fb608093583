import { setTimeout as sleep } from "node:timers/promises";

/** A running process looks at the files before a call, but no more often than this. */
export const RECHECK_MS = 10;

/** Resolves once every later call, in any process, will see what has just been written. */
export function untilInForce(): Promise<void> {
  return sleep(RECHECK_MS + 2);
}
