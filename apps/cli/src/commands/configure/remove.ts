import { definitionReferences, WRITABLE_SCOPES, type WritableScope } from "@mcpyard/config";
import { clientTitle } from "@mcpyard/config/clients";
import { printable } from "@mcpyard/core";
import { bridgesTo } from "@mcpyard/doctor";
import { forgetServer } from "@mcpyard/manage";
import { loadServers } from "@mcpyard/trust";
import type { Command } from "commander";
import type { Cli } from "../../cli.js";
import { addExamples } from "../../command.js";
import { note, print } from "../../terminal/output.js";
import { reportCleanUp } from "./clean-up.js";
import { scopeOption } from "./scope-option.js";

export function define(command: Command, cli: Cli): void {
  command
    .argument("<server>")
    .addOption(scopeOption("which entry, when several have the name", WRITABLE_SCOPES))
    .action(async (name: string, { scope }: { scope?: WritableScope }) => {
      const list = loadServers(cli);
      const { entry, ...cleanUp } = await forgetServer(name, { ...cli, scope, list });
      print(printable(`Removed "${name}" from ${entry.scope} scope`));
      print(printable(`File: ${entry.source}`));
      reportCleanUp(cleanUp);
      const stored = (entry.definition ? definitionReferences(entry.definition) : []).flatMap(
        ({ kind, name }) => (kind === "secret" && !name.includes("/") ? name : []),
      );
      for (const secret of new Set(stored))
        note(printable(`Kept the secret ${secret}. To delete it, run: mcpyard secret remove ${secret}`));
      const hasNamesake = list.statuses.some((other) => other.entry !== entry && other.entry.name === name);
      const heir = hasNamesake && loadServers(cli).approved.find((server) => server.name === name);
      if (heir) note(printable(`"${name}" now stands for the ${heir.scope} entry in ${heir.source}.`));
      for (const { client, name: theirs, scope: bridged } of bridgesTo(name, list, cli)) {
        if (bridged ? bridged !== entry.scope : heir) continue;
        const fix = "Remove it there. If it was migrated, you can instead run: mcpyard migrate --undo";
        cli.logger.warn(
          printable(
            `"${theirs}" in ${clientTitle(client)} is a bridge to it, and will fail. ${fix} ${client}`,
          ),
        );
      }
    });
  addExamples(command, "remove fs", "remove -s project github");
}
