interface Logged {
  /** In ISO 8601, in UTC. For a call, when it ended. */
  readonly time: string;
  readonly server: string;
  /** The root of the project that the process worked in. */
  readonly project: string;
}

/** How a call ended. */
export type CallOutcome = "ok" | "error" | "denied" | "cancelled";

/** One tool call. */
export interface CallRecord extends Logged {
  readonly event: "call";
  readonly tool: string;
  /** The caller's name, else what its client calls itself, else `via`. */
  readonly caller: string;
  /** What vouched for that name to a gateway: `token`, `oauth` or `host`. */
  readonly callerKind?: string | undefined;
  readonly via: string;
  readonly outcome: CallOutcome;
  readonly ms: number;
  /** The arguments and the result as JSON, without counting escapes. */
  readonly requestBytes: number;
  readonly resultBytes?: number | undefined;
  readonly argumentNames: readonly string[];
  /** Only where values are logged. Secrets are masked, and long values cut. */
  readonly arguments?: unknown;
  /** The code of the error that it failed with. Messages are left out, since they can quote values. */
  readonly code?: string | undefined;
  /** Why it was denied. */
  readonly reason?: string | undefined;
}

/** A server's start, or a caller's joining a shared process that was running already. */
export interface StartRecord extends Logged {
  readonly event: "start" | "join";
  readonly ms: number;
  readonly pid?: number | undefined;
}

/** A shared process was stopped on request. */
export interface StopRecord extends Logged {
  readonly event: "stop";
  readonly pid?: number | undefined;
}

/** A server that could not start, or that died or dropped. */
export interface FailureRecord extends Logged {
  readonly event: "crash" | "failure";
  readonly code: string;
  readonly reason: string;
  readonly stderr?: string | undefined;
  /** What else is known, where there is no `stderr`. */
  readonly hint?: string | undefined;
}

/** A server lists other tools than it did before. */
export interface ChangeRecord extends Logged {
  readonly event: "change";
  readonly added: readonly string[];
  readonly changed: readonly string[];
  readonly removed: readonly string[];
  readonly instructionsChanged: boolean;
}

/** A sandbox refused a connection. */
export interface RefusalRecord extends Logged {
  readonly event: "refusal";
  readonly host: string;
  /** How to allow it. */
  readonly hint?: string | undefined;
}

/** One line of the log. Its texts come from servers and callers, so escape them. */
export type AuditRecord =
  CallRecord | StartRecord | StopRecord | FailureRecord | ChangeRecord | RefusalRecord;
