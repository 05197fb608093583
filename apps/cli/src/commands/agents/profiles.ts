import { formatProblem } from "@mcpyard/config";
import { type ProfileStatus, settingsError } from "@mcpyard/config/settings";
import { readSettings } from "@mcpyard/launcher";
import type { Command } from "commander";
import type { Cli } from "../../cli.js";
import { addExamples } from "../../command.js";
import { printJson } from "../../terminal/output.js";
import { printTable } from "../../terminal/table.js";

export function define(command: Command, cli: Cli): void {
  command.option("--json", "print JSON").action(({ json }: { json?: boolean }) => {
    const { profiles, problems, fatal } = readSettings(cli);
    if (fatal) throw settingsError(fatal);
    for (const problem of problems) cli.logger.warn(formatProblem(problem));
    const rows = profiles.map(summarize);
    if (json) return printJson(rows);
    printTable(
      ["PROFILE", "PROVIDER", "MODEL", "MODE", "HARNESS", "DESCRIPTION"],
      rows.map(
        ({ id, provider = "", model = "", mode = "", harness, builtIn, description = "", problem }) => [
          id,
          provider,
          model,
          mode,
          harness ? "yes" : "",
          problem
            ? { text: "invalid", style: "red" }
            : builtIn
              ? { text: "built in", style: "dim" }
              : description,
        ],
      ),
    );
  });
  addExamples(command, "profiles", "profiles --json");
}

function summarize(status: ProfileStatus) {
  if (status.problem) return { id: status.id, problem: formatProblem(status.problem) };
  const { id, provider, description, model, effort, mode, cwd, harness } = status.profile;
  const { builtIn } = status;
  return { id, provider, description, model, effort, mode, cwd, harness: harness?.enabled === true, builtIn };
}
