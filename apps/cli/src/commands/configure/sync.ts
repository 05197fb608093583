import { setSyncFromClaude } from "@mcpyard/config";
import { printable } from "@mcpyard/core";
import { copyFromClaude } from "@mcpyard/exchange";
import { Argument, type Command } from "commander";
import type { Cli } from "../../cli.js";
import { addExamples } from "../../command.js";
import { note, print } from "../../terminal/output.js";
import { reportProblems } from "../../terminal/problems.js";

export function define(command: Command, cli: Cli): void {
  command
    .addArgument(
      new Argument("[live]", "read Claude's servers on every run; leave out to copy them once").choices([
        "on",
        "off",
      ]),
    )
    .action(async (live?: "on" | "off") => {
      if (!live) return copyOnce(cli);
      await setSyncFromClaude(live === "on", cli);
      print(`Sync from Claude is ${live}`);
    });
  addExamples(command, "sync", "sync off");
}

async function copyOnce(cli: Cli): Promise<void> {
  const { copied, skipped, problems } = await copyFromClaude(cli);
  for (const { name, scope } of copied) print(printable(`Copied "${name}" to ${scope} scope`));
  for (const { name, reason } of skipped) note(printable(`Skipped "${name}": ${reason}`));
  reportProblems(problems, cli);
  if (problems.length === 0 && copied.length === 0) print("Nothing to copy from Claude");
}
