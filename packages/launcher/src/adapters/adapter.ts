import type { ClientName } from "@mcpyard/config/clients";
import type { Env } from "@mcpyard/core";

/** A server as one agent gets it. It replaces the agent's own entry of that name. */
export interface InjectedServer {
  readonly name: string;
  /** In the adapter's `format`. */
  readonly entry: Readonly<Record<string, unknown>>;
  /** The tools to approve in advance: their names, with `*` for any text. */
  readonly allow: readonly string[];
  /** The names of its tools, as far as they are known, for spelling out a `*` in `allow`. */
  readonly knownTools: readonly string[];
  /** The variables that it needs from the agent's environment. */
  readonly forwardEnv: readonly string[];
  /** Whether mcpyard itself serves it. */
  readonly inTree: boolean;
  /** Whether it is a bridge, which fails when its server does. */
  readonly isBridge: boolean;
}

/** A server that the agent has by itself, from the user's own config or plugins. */
export interface AgentServer {
  readonly name: string;
  /** In the adapter's `format`, less what the agent goes on applying to a bridge of that name. */
  readonly entry: Readonly<Record<string, unknown>>;
  /** The user has switched it off in the agent. */
  readonly isOff?: boolean;
  /** The agent's settings refuse it by its command or address, which they would not see in a bridge. */
  readonly isDenied?: boolean;
  /** A project's file has an entry of this name, which the agent would merge into it. */
  readonly isContested?: boolean;
  /** The agent hides it for as long as one of its other servers has the same target. */
  readonly isHidden?: boolean;
}

/** Where an agent starts, which decides the files that it reads. */
export interface AgentPlace {
  readonly cwd: string;
  readonly env: Env;
  /** The profile's arguments. They come before all that the adapter returns. */
  readonly leadingArgs: readonly string[];
  /** The caller's arguments, for the adapter to place. */
  readonly args: readonly string[];
}

/** One start of an agent. */
export interface AgentRequest extends AgentPlace {
  readonly servers: readonly InjectedServer[];
  /** The agent's own servers that go on as they are. */
  readonly kept: readonly AgentServer[];
  /** The agent's own servers that must not start, and that nothing in `servers` replaces. */
  readonly switchedOff: readonly string[];
  /** Whether servers that `ownServers` cannot name, such as an account's connectors, must stay off too. */
  readonly isSealed: boolean;
  /** The names and patterns of the servers that a rule restricts, which may include some of those. */
  readonly restricted: readonly string[];
  readonly model?: string;
  readonly effort?: string;
  readonly mode?: string;
  /** Asks for one turn, with the prompt on stdin and events as JSON lines on stdout. */
  readonly turn?: { readonly resume?: string };
  /** The path of a private file that holds `text` while the agent runs. */
  file(name: string, text: string): string;
  /** The path of a private link to the folder `target`, beside those files. */
  link(name: string, target: string): string;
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
  /** The servers that the agent has by itself, other than a project's. */
  ownServers?(place: AgentPlace): AgentServer[];
  /** Whether these arguments leave a session running after the program has exited. */
  detaches?(place: AgentPlace): boolean;
  invocation(request: AgentRequest): { args: string[]; env?: Record<string, string> };
  /** Notes in `report` what one event says. */
  readEvent(event: Readonly<Record<string, unknown>>, report: TurnReport): void;
}
