import { printable } from "@mcpyard/core";
import type { AuditRecord } from "./record.js";

/** A record in words, escaped for a terminal. */
export interface RecordText {
  /** One word: a call's outcome, or what else happened. */
  readonly what: string;
  /** For `what`, by the name that `util.styleText` has for it. */
  readonly style: "green" | "dim" | "yellow" | "red";
  readonly summary: string;
  /** More lines, such as a server's last words. */
  readonly details: readonly string[];
}

const STYLES = { ok: "green", error: "red", denied: "yellow", cancelled: "dim" } as const;

const STDERR_LINES = 20;

/** A record in words, for a person. */
export function describeRecord(record: AuditRecord): RecordText {
  const { what, style, summary, details = [] } = wordsFor(record);
  const lines = details.filter((line) => line !== undefined).map(printable);
  return { what: printable(what), style, summary: printable(summary), details: lines };
}

function wordsFor(record: AuditRecord): Omit<RecordText, "details"> & { details?: (string | undefined)[] } {
  switch (record.event) {
    case "call": {
      const { tool, caller, callerKind, outcome, ms, resultBytes, code, reason } = record;
      const given = record.arguments ? JSON.stringify(record.arguments) : record.argumentNames.join(", ");
      const facts = outcome === "denied" ? [] : [duration(ms), resultBytes && size(resultBytes), code];
      const summary = `${tool}(${given})  ${[`by ${caller}${callerKind ? ` (${callerKind})` : ""}`, ...facts].filter(Boolean).join(", ")}`;
      return { what: outcome, style: STYLES[outcome] ?? "dim", summary, details: [reason] };
    }
    case "start": {
      const summary = `in ${duration(record.ms)}${record.pid ? `, as process ${record.pid}` : ""}`;
      return { what: "started", style: "dim", summary };
    }
    case "join":
      return { what: "joined", style: "dim", summary: `${shared(record.pid)}, in ${duration(record.ms)}` };
    case "stop":
      return { what: "stopped", style: "dim", summary: `${shared(record.pid)}, on request` };
    case "crash":
    case "failure": {
      const lines = (record.stderr ?? record.hint ?? "")
        .split(/\r?\n/)
        .filter((line) => /\S/.test(line) && !/^\s+at /.test(line));
      const what = record.event === "crash" ? "died" : "failed";
      return { what, style: "red", summary: record.reason, details: lines.slice(-STDERR_LINES) };
    }
    case "change": {
      const lists = (["added", "changed", "removed"] as const).flatMap((kind) =>
        record[kind].length > 0 ? `${kind} ${record[kind].join(", ")}` : [],
      );
      const summary = [...lists, ...(record.instructionsChanged ? ["changed its instructions"] : [])].join(
        "; ",
      );
      return { what: "changed", style: "yellow", summary };
    }
    case "refusal": {
      const summary = `its sandbox refused a connection to ${record.host}`;
      return { what: "refused", style: "yellow", summary, details: [record.hint] };
    }
    default:
      // A newer release wrote it.
      return { what: `${(record as AuditRecord).event}`, style: "dim", summary: "" };
  }
}

function shared(pid: number | undefined): string {
  return `the shared process${pid ? ` ${pid}` : ""}`;
}

function duration(ms: number): string {
  return ms < 1_000 ? `${ms} ms` : `${(ms / 1_000).toFixed(1)} s`;
}

function size(bytes: number): string {
  if (bytes < 1_000) return `${bytes} B`;
  return bytes < 1_000_000 ? `${(bytes / 1_000).toFixed(1)} kB` : `${(bytes / 1_000_000).toFixed(1)} MB`;
}

/** A record's time on this machine's clock, as `2027-01-31 09:05:00`. */
export function localTime({ time }: AuditRecord): string {
  const date = new Date(time);
  if (Number.isNaN(date.getTime())) return "unknown time";
  const shifted = new Date(date.getTime() - date.getTimezoneOffset() * 60_000);
  return shifted.toISOString().slice(0, 19).replace("T", " ");
}
