import { printable } from "@mcpyard/core";
import { rejectEntry } from "@mcpyard/manage";
import type { Command } from "commander";
import type { Cli } from "../../cli.js";
import { addExamples } from "../../command.js";
import { print } from "../../terminal/output.js";

export function define(command: Command, cli: Cli): void {
  command.argument("<server>").action(async (name: string) => {
    await rejectEntry(name, cli);
    print(printable(`Rejected "${name}" for this project. It stays rejected if the entry changes.`));
  });
  addExamples(command, "reject corp");
}
