import {
  AuditLog,
  type AuditRecord,
  type CallOutcome,
  type CallRecord,
  clipName,
  clipNames,
  jsonBytes,
  maskArguments,
} from "@mcpyard/audit";
import { type LogSettings, readLogSettings } from "@mcpyard/config/settings";
import { errorCode, type Host, isRecord, steadyNow, YardError } from "@mcpyard/core";
import type { CallToolResult } from "@modelcontextprotocol/client";
import type { Step, ToolCall } from "../calls/call.js";
import type { OversightOptions } from "./options.js";

/** A record without what the journal adds to each. */
export type Happening<Each = Exclude<AuditRecord, CallRecord>> = Each extends unknown
  ? Omit<Each, "time" | "project">
  : never;

const REFUSALS = new Set<unknown>([
  "TOOL_DENIED",
  "TOOL_HELD",
  "PERMISSION_DENIED",
  "POLICY_INVALID",
  "SERVER_BLOCKED",
]);

/** Writes one yard's calls and events to the log. */
export class Journal {
  readonly #options: OversightOptions & Host;
  readonly #project: string;
  readonly #log: AuditLog;
  #settings: LogSettings | undefined;
  #clock = { ms: 0, text: "" };
  #running = 0;

  constructor(options: OversightOptions & Host, project: string) {
    this.#options = options;
    this.#project = project;
    this.#log = new AuditLog(options);
  }

  /** The user config may have changed. */
  forgetSettings(): void {
    this.#settings = undefined;
  }

  note(happening: Happening): void {
    if (this.#current().enabled !== false)
      this.#log.writeNow({ time: this.#now(), ...happening, project: this.#project });
  }

  /** The first step of every call, so that it also sees what a host's own steps refuse. */
  step(redact: () => ((text: string) => string) | undefined): Step {
    return async (call, next) => {
      if (this.#current().enabled === false) return next();
      const began = steadyNow();
      let result: CallToolResult;
      this.#running++;
      try {
        result = await next();
      } catch (error) {
        const code = errorCode(error);
        const isCancelled = code === "CANCELLED" || call.signal.aborted;
        const outcome = REFUSALS.has(code) ? "denied" : isCancelled ? "cancelled" : "error";
        await this.#log.write({
          ...this.#record(call, began, outcome, undefined, redact),
          code: code && clipName(code),
          reason:
            outcome === "denied" && error instanceof YardError ? clipName(error.message, 1_000) : undefined,
        });
        throw error;
      } finally {
        this.#running--;
      }
      // Before the caller has it, so that a kill can lose no call that has finished.
      const record = this.#record(call, began, result?.isError ? "error" : "ok", result, redact);
      if (this.#running === 0) this.#log.writeNow(record);
      else await this.#log.write(record);
      return result;
    };
  }

  #record(
    { server, tool, caller, arguments: args }: ToolCall,
    began: number,
    outcome: CallOutcome,
    result: CallToolResult | undefined,
    redact: () => ((text: string) => string) | undefined,
  ): CallRecord {
    return {
      time: this.#now(),
      event: "call",
      server,
      tool: clipName(`${tool}`),
      caller: clipName(`${caller.name ?? caller.client?.name ?? caller.via}`),
      callerKind: caller.kind,
      via: caller.via,
      project: this.#project,
      outcome,
      ms: Math.round(steadyNow() - began),
      requestBytes: jsonBytes(args),
      resultBytes: result && jsonBytes(result),
      argumentNames: isRecord(args) ? clipNames(Object.keys(args)) : [],
      arguments: this.#current().arguments ? maskArguments(args, redact()) : undefined,
    };
  }

  #current(): LogSettings {
    this.#settings ??= this.#options.log ?? readLogSettings(this.#options);
    return this.#settings;
  }

  /** Formatting a date costs as much as the rest of a record, and many calls end in one millisecond. */
  #now(): string {
    const ms = Date.now();
    if (ms !== this.#clock.ms) this.#clock = { ms, text: new Date(ms).toISOString() };
    return this.#clock.text;
  }
}
