import { errorMessage, printable } from "@mcpyard/core";
import { ConfigSyntaxError } from "./jsonc/parse.js";

/** Something wrong with a file or an entry. It never quotes a value. */
export interface Problem {
  readonly severity: "error" | "warning";
  readonly source: string;
  readonly line?: number | undefined;
  readonly message: string;
  /** The file's last good reading stands in for it. */
  readonly isStale?: boolean;
}

/** `file:line: cause`, safe for a terminal. */
export function formatProblem({ source, line, message }: Problem): string {
  return printable(`${source}${line === undefined ? "" : `:${line}`}: ${message}`);
}

/** The problem that an error in reading `source` stands for. */
export function problemFrom(error: unknown, source: string): Problem {
  return error instanceof ConfigSyntaxError
    ? { severity: "error", source, line: error.line, message: error.reason }
    : { severity: "error", source, message: errorMessage(error).replace(`${source}: `, "") };
}
