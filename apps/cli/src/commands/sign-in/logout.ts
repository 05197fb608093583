import { signOut } from "@mcpyard/client/auth";
import { printable } from "@mcpyard/core";
import { loadServers, requireApproved } from "@mcpyard/trust";
import type { Command } from "commander";
import type { Cli } from "../../cli.js";
import { addExamples } from "../../command.js";
import { print } from "../../terminal/output.js";

export function define(command: Command, cli: Cli): void {
  command.argument("<server>").action(async (name: string) => {
    const result = await signOut(requireApproved(loadServers(cli), name), cli);
    print(
      printable(
        result.outcome === "not-signed-in" ? `Not signed in to "${name}"` : `Signed out of "${name}"`,
      ),
    );
    if (result.outcome === "forgotten") {
      cli.logger.warn(`The tokens were not revoked. ${result.reason}.`);
    }
  });
  addExamples(command, "logout notion");
}
