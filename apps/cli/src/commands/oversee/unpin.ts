import { printable } from "@mcpyard/core";
import { setPin } from "@mcpyard/policy";
import { findServer, loadServers } from "@mcpyard/trust";
import type { Command } from "commander";
import type { Cli } from "../../cli.js";
import { addExamples } from "../../command.js";
import { print } from "../../terminal/output.js";

export function define(command: Command, cli: Cli): void {
  command.argument("<server>").action(async (name: string) => {
    const wasPinned = await setPin(findServer(loadServers(cli), name).entry, undefined, cli);
    print(
      printable(
        wasPinned
          ? `Unpinned "${name}". Its entry, and any version in it, stay as they are`
          : `"${name}" is not pinned`,
      ),
    );
  });
  addExamples(command, "unpin github");
}
