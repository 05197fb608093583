import { diagnose } from "@mcpyard/doctor";
import { readSettings } from "@mcpyard/launcher";
import type { Command } from "commander";
import type { Cli } from "../../cli.js";
import { addExamples, wholeNumber } from "../../command.js";
import { printJson } from "../../terminal/output.js";
import { withSpinner } from "../../terminal/spinner.js";
import { printReport } from "./doctor-report.js";

export function define(command: Command, cli: Cli): void {
  command
    .argument("[servers...]", "examine only these")
    .option(
      "--timeout-seconds <n>",
      "how long a server may take to start",
      wholeNumber("--timeout-seconds", 1, 86_400),
    )
    .option("--json", "print JSON")
    .action(async (servers: string[], flags: { timeoutSeconds?: number; json?: boolean }) => {
      const report = await withSpinner("Reading the config", (relabel) =>
        diagnose({
          ...cli,
          servers,
          startTimeoutMs: flags.timeoutSeconds && flags.timeoutSeconds * 1000,
          settingProblems: servers.length > 0 ? [] : readSettings(cli).problems,
          onProgress: (awaited) =>
            relabel(awaited.length > 0 ? `Waiting for ${awaited.join(", ")}` : "Stopping"),
        }),
      );
      if (flags.json) printJson(report);
      else printReport(report);
      if (!report.ok) process.exitCode = 1;
    });
  addExamples(command, "doctor", "doctor github", "doctor --json");
}
