import { YardError } from "@mcpyard/core";
import type { Command } from "commander";
import type { Cli } from "./cli.js";

/** What a command's module exports: it declares its arguments, help and action on `command`. */
export interface CommandModule {
  define(command: Command, cli: Cli, parserFor: ParserFor): void;
}

/** Builds another parser of the whole command line, with the commands that `wanted` picks. */
export type ParserFor = (wanted: (name: string) => boolean) => Promise<Command>;

/** A command as the top-level help knows it. Its module loads only when it is the one that runs. */
export interface CommandEntry {
  name: string;
  summary: string;
  /** Whether it takes `--mcp-config` and `--strict-mcp-config`. */
  readsServers?: boolean;
  load(): Promise<CommandModule>;
}

/** Wrong usage, which exits with 2. */
export function usageError(message: string, hint?: string): YardError {
  return new YardError("USAGE", message, { hint });
}

/** The parser of an option that repeats. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** The parser of an option that is a whole number. */
export function wholeNumber(flag: string, min = 0, max = Number.MAX_SAFE_INTEGER): (value: string) => number {
  return (value) => {
    if (/^\d+$/.test(value) && Number(value) >= min && Number(value) <= max) return Number(value);
    const range = max === Number.MAX_SAFE_INTEGER ? `of at least ${min}` : `from ${min} to ${max}`;
    throw usageError(`${flag} takes a whole number ${range}`);
  };
}

/** Adds example command lines, without the program name, to the end of a command's help. */
export function addExamples(command: Command, ...lines: string[]): void {
  command.addHelpText("after", `\nExamples:\n${lines.map((line) => `  mcpyard ${line}`).join("\n")}`);
}
