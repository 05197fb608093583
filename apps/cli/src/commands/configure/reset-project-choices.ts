import { counted } from "@mcpyard/core";
import { resetChoices } from "@mcpyard/manage";
import type { Command } from "commander";
import type { Cli } from "../../cli.js";
import { addExamples } from "../../command.js";
import { print } from "../../terminal/output.js";

export function define(command: Command, cli: Cli): void {
  command.option("--all", "in every project").action(async ({ all }: { all?: boolean }) => {
    const forgotten = await resetChoices({ ...cli, all });
    print(`Forgot ${counted(forgotten, "decision")} in ${all ? "all projects" : "this project"}`);
  });
  addExamples(command, "reset-project-choices", "reset-project-choices --all");
}
