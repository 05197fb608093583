import { errorMessage, type Logger, printableLines, stringifyExact, YardError } from "@mcpyard/core";
import { CLI_APP } from "../app.js";
import { paint, type Style } from "./style.js";

/** A result, on stdout. Pass foreign text through `printable` first. */
export function print(text: string): void {
  process.stdout.write(`${text}\n`);
}

/** A result as JSON, with the characters that a terminal would obey written as escapes. */
export function printJson(value: unknown): void {
  print(printableLines(stringifyExact(value, 2)));
}

/** Anything that is not a result, on stderr. The text is escaped here. */
export function note(text: string): void {
  process.stderr.write(`${printableLines(text)}\n`);
}

function labelled(label: string, style: Style): (text: string) => void {
  return (text) => process.stderr.write(`${paint(style, label, process.stderr)} ${printableLines(text)}\n`);
}

export const stderrLogger: Logger = {
  debug: process.env.MCPYARD_DEBUG ? labelled("debug:", "dim") : () => {},
  info: note,
  warn: labelled("warning:", "yellow"),
  error: labelled("error:", "red"),
};

/** The cause and the next step. The stack shows only with `MCPYARD_DEBUG`. */
export function reportError(error: unknown): void {
  stderrLogger.error(errorMessage(error));
  const hint = error instanceof YardError && error.hintFor(CLI_APP);
  if (hint) note(hint);
  if (error instanceof Error && error.stack) stderrLogger.debug(error.stack);
}
