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
  return (raw: LogMessage): void => {
    const message = mask(raw) as LogMessage;
    onLog(message);
    const recipient = callers.forNotice();
    recipient?.call.onLog?.(message, { hasEnded: recipient.hasEnded });
  };
}
