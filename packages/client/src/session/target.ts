import type { ResolvedServer } from "@mcpyard/config";
import type { YardError } from "@mcpyard/core";
import type { ApprovedServer } from "@mcpyard/trust";
import type { Settings } from "../options.js";
import type { Launch } from "../oversight/confinement.js";
import type { ProcessOutput } from "../stdio/output.js";

/** A running stdio server, whether this process has started it or shares it with others. */
export interface Program {
  readonly pid: number | undefined;
  /** It was running already, for another caller. */
  readonly joined?: boolean;
  /** How much of what was written it has yet to take. */
  readonly unread: number;
  /** Resolves once the server has ended and its output is read. */
  readonly ended: Promise<YardError>;
  /** Set from then on. */
  readonly failure: YardError | undefined;
  /** Receives all of stdout. `onTooLarge` is told of an answer that was dropped on the way here. */
  read(onData: (chunk: Buffer) => void, onTooLarge?: (id: number) => void): void;
  write(text: string): void;
  stop(graceMs?: number): Promise<void>;
}

/** One start of one server. */
export interface Target {
  readonly server: ApprovedServer;
  readonly resolved: ResolvedServer;
  readonly settings: Settings;
  /** Starts its process, where that is confined. */
  readonly launch?: Launch | undefined;
  /** Starts a stdio server's process. */
  startProgram(): Program;
  readonly output: ProcessOutput;
  /** Aborted, with the error to report, when the start is given up or the session is ended. */
  readonly signal: AbortSignal;
}
