import { constants } from "node:os";
import { YardError } from "@mcpyard/core";
import { openPanel } from "@mcpyard/panel";
import type { Command } from "commander";
import type { Cli } from "../../cli.js";
import { addExamples } from "../../command.js";

const ENDING_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"] as const;

export function define(command: Command, cli: Cli): void {
  command
    .option("--no-connect", "start a server only when asked to")
    .action(async ({ connect }: { connect: boolean }) => {
      if (!process.stdin.isTTY || !process.stdout.isTTY || cli.env.TERM === "dumb") {
        throw new YardError("NO_TERMINAL", "The panel needs a terminal", {
          hint: "Without one, use: mcpyard list --check",
        });
      }
      const ending = new AbortController();
      // Once, so that a second signal ends the process even if a server is slow to stop.
      for (const signal of ENDING_SIGNALS) {
        process.once(signal, () => {
          process.exitCode = 128 + constants.signals[signal];
          ending.abort();
        });
      }
      // The whole job stops, as it would at Ctrl-Z, so that a wrapper such as npx does too.
      const suspend = process.platform === "win32" ? undefined : () => process.kill(0, "SIGTSTP");
      await openPanel({ ...cli, connect, suspend, signal: ending.signal });
    });
  addExamples(command, "panel", "panel --no-connect");
}
