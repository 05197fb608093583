import { readlinkSync } from "node:fs";
import { hostname } from "node:os";
import { errorCode } from "./errors.js";

/** Process ids mean something only within one machine and one container. */
function processSpace(): string {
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

/** Whether the process behind an `ownerName` is known to have ended. */
export function ownerHasEnded(name: string): boolean {
  const [pid, space] = name.split("-");
  if (space !== processSpace()) return false;
  try {
    process.kill(Number(pid), 0);
    return false;
  } catch (error) {
    return errorCode(error) === "ESRCH";
  }
}
