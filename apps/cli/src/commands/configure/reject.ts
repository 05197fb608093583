import { stopShared } from "@mcpyard/client/sharing";
import { findProject } from "@mcpyard/config";
import { printable } from "@mcpyard/core";
import { rejectServer } from "@mcpyard/trust";
import type { Command } from "commander";
import type { Cli } from "../../cli.js";
import { addExamples } from "../../command.js";
import { print } from "../../terminal/output.js";

export function define(command: Command, cli: Cli): void {
  command.argument("<server>").action(async (name: string) => {
    await rejectServer(name, cli);
    await stopShared({ name, scope: "project", project: findProject(cli.cwd, cli.home).root }, cli);
    print(printable(`Rejected "${name}" for this project. It stays rejected if the entry changes.`));
  });
  addExamples(command, "reject corp");
}
