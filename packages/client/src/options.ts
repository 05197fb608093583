import { type Host, type HostOptions, resolveHost } from "@mcpyard/core";
import type {
  ElicitRequest,
  ElicitResult,
  Implementation,
  LoggingMessageNotification,
  Progress,
} from "@modelcontextprotocol/client";
import type { Ask, AskOptions } from "./calls/ask.js";
import type { Caller, Step } from "./calls/call.js";
import type { OversightOptions } from "./oversight/options.js";
import type { RelayedClient } from "./relayed-client.js";

/** A message of a server's own log. */
export type LogMessage = LoggingMessageNotification["params"];

/** The part of the global `fetch` that connections use. */
export type Fetch = (input: string | URL | Request, init?: RequestInit) => Promise<Response>;

/** A server's request for input: a form to fill in, or a URL to visit. */
export type Question = ElicitRequest["params"];

/** Puts a server's question to a person. Its text is the server's, so escape it. */
export type Elicit = (
  question: Question,
  context: { server: string; signal: AbortSignal },
) => ElicitResult | Promise<ElicitResult>;

/** How servers are started and reached, and what every call passes. */
export interface ConnectionOptions extends HostOptions, AskOptions, OversightOptions {
  /** The first steps of every tool call. See `Yard.use`. */
  steps?: readonly Step[];
  /** Default: a `fetch` that follows the proxy variables in `env`. */
  fetch?: Fetch;
  /** Answers the questions of calls that bring no `onElicit` of their own. Without it they are declined. */
  onElicit?: Elicit;
  /** How long a server may take to start. Default: `MCPYARD_START_TIMEOUT_MS`, else 120 s. */
  startTimeoutMs?: number;
  /** The largest message that a server may send. Default: `MCPYARD_MAX_MESSAGE_BYTES`, else 64 MiB. */
  maxMessageBytes?: number;
  /** Whether catalogues are read from disk and kept there. Default: true. */
  cache?: boolean;
  /** Leaves out the one failed call that tells each caller of a restart after a crash. Default: false. */
  autoReconnect?: boolean;
  /** Tries a failed start again with backoff, and not only at its next use. Default: a yard's `watch`. */
  keepTrying?: boolean;
  /** Stops a server that was not used for this long. Its state is lost. Default: never. */
  idleTimeoutMs?: number;
  /** For a relay: the client whose capabilities a server is offered, and who answers it between calls. */
  clientOf?(server: string): RelayedClient | undefined;
  /** Sees how each server introduces itself, and may throw to refuse it. */
  checkServer?(info: Implementation | undefined): void;
}

/** How one request is made, and who hears from it while it runs. */
export interface CallOptions {
  /** Cancels the call, on the server too. */
  signal?: AbortSignal;
  onProgress?(progress: Progress): void;
  onElicit?: Elicit;
  /** A URL that this call was asked to visit has done its job. That may be after the call has ended. */
  onElicitComplete?(elicitationId: string): void;
  /** Gets the log messages that can only be this caller's, with secrets masked, also after the call has ended. */
  onLog?(message: LogMessage, context: { hasEnded: boolean }): void;
  /** Sent as the request's `_meta`, such as a trace context. */
  meta?: Record<string, unknown>;
  /** Default: the entry's `timeout`, else 10 minutes. */
  timeoutMs?: number;
  /** Asks the person behind this call, for a step that needs a yes. Default: the yard's `ask`. */
  ask?: Ask | undefined;
  /**
   * Who the call is for, in a host with several users: a name, or the same object for each of their calls.
   * An older server's question names no call, so it is declined while the server may be at work for several.
   */
  caller?: string | Caller;
  /** One more step for this call alone. It runs last, after the rules and any question. */
  step?: Step | undefined;
  /** For a relay: the client behind this call. It gets the server's requests that it can answer. */
  client?: RelayedClient;
  /** For a relay: the request's other parameters, such as `task`. */
  params?: Record<string, unknown> | undefined;
  /** For a relay: the server has made the task that its client asked for. The call still resolves to the result. */
  onTask?(task: CreatedTask): void;
}

/** A task that a server has made in answer to a call. */
export interface CreatedTask {
  readonly server: string;
  readonly taskId: string;
  /** What the server answered the call with. */
  readonly answer: Record<string, unknown>;
}

export const CALL_TIMEOUT_MS = 600_000;

/** A longer delay overflows Node's timers, which then fire at once. */
export const MAX_DELAY_MS = 2 ** 31 - 1;

/** The options with their defaults filled in. */
export interface Settings extends ConnectionOptions {
  readonly host: Host;
  readonly startTimeoutMs: number;
  readonly maxMessageBytes: number;
}

export function resolveSettings(options: ConnectionOptions): Settings {
  const host = resolveHost(options);
  function fromEnv(name: string, fallback: number): number {
    const value = host.env[name]?.trim();
    if (!value) return fallback;
    if (/^[1-9]\d*$/.test(value)) return Math.min(Number(value), MAX_DELAY_MS);
    host.logger.warn(`${name} is ignored: it must be a whole number above 0`);
    return fallback;
  }
  return {
    ...options,
    host,
    startTimeoutMs: options.startTimeoutMs ?? fromEnv("MCPYARD_START_TIMEOUT_MS", 120_000),
    maxMessageBytes: options.maxMessageBytes ?? fromEnv("MCPYARD_MAX_MESSAGE_BYTES", 64 * 1024 * 1024),
  };
}
