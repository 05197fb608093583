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
  #second = { at: 0, text: "" };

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
  step(redact: () => ((text: string) => string) | undefined, { isRemote = false } = {}): Step {
    let running = 0;
    // A process's answers are read together, and waiting for more would leave it idle. A remote server's come singly.
    const schedule = isRemote ? setImmediate : process.nextTick;
    // Before the caller has its answer, so that a kill can lose no call that has finished.
    const write = (record: CallRecord) =>
      --running === 0 ? this.#log.writeNow(record) : this.#log.write(record, schedule);
    return async (call, next) => {
      if (this.#current().enabled === false) return next();
      const began = steadyNow();
      let result: CallToolResult;
      running++;
      try {
        result = await next();
      } catch (error) {
        const code = errorCode(error);
        const isCancelled = code === "CANCELLED" || call.signal.aborted;
        const outcome = REFUSALS.has(code) ? "denied" : isCancelled ? "cancelled" : "error";
        await write({
          ...this.#record(call, began, outcome, undefined, redact),
          code: code && clipName(code),
          reason:
            outcome === "denied" && error instanceof YardError ? clipName(error.message, 1_000) : undefined,
        });
        throw error;
      }
      await write(this.#record(call, began, result?.isError ? "error" : "ok", result, redact));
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

  /** Formatting a date costs as much as the rest of a record, so that is done once a second. */
  #now(): string {
    const now = Date.now();
    const ms = now % 1_000;
    if (now - ms !== this.#second.at)
      this.#second = { at: now - ms, text: new Date(now).toISOString().slice(0, -4) };
    return `${this.#second.text}${`${ms}`.padStart(3, "0")}Z`;
  }
}
