import { ExactNumber, isRecord, mapValues } from "@mcpyard/core";
import type { LogMessage } from "../options.js";
import type { Callers } from "./callers.js";
import type { Target } from "./target.js";

/** Masks each log message, tells `onLog` of it, and gives it to the caller whose it must be. */
export function logRouter({ resolved }: Target, callers: Callers, onLog: (message: LogMessage) => void) {
  function mask(value: unknown): unknown {
    if (typeof value === "string") return resolved.redactor.redact(value);
    if (Array.isArray(value)) return value.map(mask);
    return isRecord(value) && !(value instanceof ExactNumber) ? mapValues(value, mask) : value;
  }
  let logsBetweenCalls = false;
  return (raw: LogMessage): void => {
    const message = mask(raw) as LogMessage;
    onLog(message);
    const calls = callers.running();
    const call = calls?.findLast((candidate) => candidate.onLog);
    // Then what it logs during a call may just as well be left over from another.
    if (calls?.length === 0 && callers.latest) logsBetweenCalls = true;
    if (callers.hasHadSeveral && (logsBetweenCalls || !call)) return;
    (call ?? callers.latest)?.onLog?.(message, { hasEnded: !call });
  };
}
