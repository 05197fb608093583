import type { ClientName } from "@mcpyard/config/clients";
import type { Env } from "@mcpyard/core";

/** A server as one agent gets it. */
export interface InjectedServer {
  readonly name: string;
  /** In the adapter's `format`. */
  readonly entry: Readonly<Record<string, unknown>>;
  /** The tools to approve in advance: their names, with `*` for any text. */
  readonly allow: readonly string[];
  /** The variables that it needs from the agent's environment. */
  readonly forwardEnv: readonly string[];
  /** Whether mcpyard itself serves it. Only other entries can hold a secret. */
  readonly inTree: boolean;
}

/** One start of an agent. */
export interface AgentRequest {
  readonly servers: readonly InjectedServer[];
  readonly cwd: string;
  readonly env: Env;
  readonly model?: string;
  readonly effort?: string;
  readonly mode?: string;
  /** The caller's arguments, for the adapter to place. The profile's come before all that it returns. */
  readonly args: readonly string[];
  /** Asks for one turn, with the prompt on stdin and events as JSON lines on stdout. */
  readonly turn?: { readonly resume?: string };
  /** The path of a private file that holds `text` while the agent runs. */
  file(name: string, text: string): string;
  warn(message: string): void;
}

/** What an agent's events have said about one turn so far. */
export interface TurnReport {
  /** The agent's own id for the conversation, which resumes it. */
  conversation?: string;
  answer?: string;
  error?: string;
  /** Whether the agent has declared the turn over, for better or worse. */
  finished: boolean;
  /** The tools that it was refused, as it names them. */
  readonly denied: Set<string>;
}

/** All that is particular to one agent. */
export interface AgentAdapter {
  /** What profiles name as their `provider`. */
  readonly provider: string;
  /** The default program, and the name of the profile that needs no config. */
  readonly command: string;
  /** The client whose shape of server entries it takes. */
  readonly format: ClientName;
  /** Whether `invocation` stops the agent from starting a project's servers itself. If not, launches warn. */
  readonly blocksProjectServers: boolean;
  /** Whether entries end up in arguments, where other users can read them. */
  readonly entriesArePublic?: boolean;
  /** Whether `allow` may hold only whole names, or a lone `*`. */
  readonly needsToolNames?: boolean;
  invocation(request: AgentRequest): { args: string[]; env?: Record<string, string> };
  /** Notes in `report` what one event says. */
  readEvent(event: Readonly<Record<string, unknown>>, report: TurnReport): void;
}
