import { readlinkSync } from "node:fs";
import { hostname } from "node:os";
import { errorCode } from "./errors.js";

/** Process ids mean something only within one machine and one container. */
export function processSpace(): string {
  let namespace = "";
  try {
    namespace = readlinkSync("/proc/self/ns/pid");
  } catch {
    // Only Linux has pid namespaces.
  }
  return `${hostname()}${namespace}`.replace(/[^A-Za-z0-9]/g, "");
}

/** A unique file name that records which process made it. */
export function ownerName(): string {
  return `${process.pid}-${processSpace()}-${Math.random().toString(36).slice(2)}`;
}

/** The id of the process behind an `ownerName`, if it is one of this machine and container. */
export function localOwnerId(name: string): number | undefined {
  const [pid, space] = name.split("-");
  return space === processSpace() ? Number(pid) : undefined;
}

/** Whether the process behind an `ownerName` is known to have ended. */
export function ownerHasEnded(name: string): boolean {
  const pid = localOwnerId(name);
  if (pid === undefined) return false;
  try {
    process.kill(pid, 0);
    return false;
  } catch (error) {
    return errorCode(error) === "ESRCH";
  }
}
