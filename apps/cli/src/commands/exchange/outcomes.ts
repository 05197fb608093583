import { CLIENTS } from "@mcpyard/config/clients";
import { describeRemedy, printable } from "@mcpyard/core";
import type { Outcome } from "@mcpyard/exchange";
import { Argument } from "commander";
import type { Cli } from "../../cli.js";

export function clientArgument(): Argument {
  return new Argument("<client>", "whose config").choices(CLIENTS);
}

/** Warns of all that was not carried over. It is a failure if a server that was named, or every server, was skipped. */
export function reportLosses(outcomes: readonly Outcome[], named: readonly string[], cli: Cli): void {
  for (const { name, result, losses } of outcomes) {
    for (const { path, reason, remedy } of losses) {
      const subject = `"${name}"${result === "skipped" ? " was skipped" : ""}`;
      const advice = remedy ? `. ${describeRemedy(remedy, cli.app)}` : "";
      cli.logger.warn(printable([subject, path, reason].filter(Boolean).join(": ") + advice));
    }
  }
  const skipped = outcomes.filter(({ result }) => result === "skipped").length;
  if (skipped > 0 && (named.length > 0 || skipped === outcomes.length)) process.exitCode = 1;
}
