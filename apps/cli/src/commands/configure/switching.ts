import { SCOPES, type Scope } from "@mcpyard/config";
import { printable } from "@mcpyard/core";
import { setServerEnabled } from "@mcpyard/manage";
import type { Command } from "commander";
import type { Cli } from "../../cli.js";
import { addExamples } from "../../command.js";
import { print } from "../../terminal/output.js";
import { scopeOption } from "./scope-option.js";

/** Defines `enable` or `disable`. */
export function defineSwitch(command: Command, cli: Cli, on: boolean): void {
  command
    .argument("<server>")
    .addOption(scopeOption("which entry, when several have the name", SCOPES))
    .option("--everywhere", "in every project, not just this one")
    .action(async (name: string, flags: { scope?: Scope; everywhere?: boolean }) => {
      const { entry } = await setServerEnabled(name, on, { ...cli, ...flags });
      const isShared = entry.scope !== "local" && entry.scope !== "project";
      const where = !isShared
        ? ""
        : flags.everywhere
          ? " in every project"
          : " in this project (--everywhere covers all)";
      print(printable(`${on ? "Enabled" : "Disabled"} "${name}"${where}`));
    });
  addExamples(command, `${command.name()} github`, `${command.name()} github --everywhere`);
}
