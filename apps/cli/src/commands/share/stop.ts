import { stopShared } from "@mcpyard/client/sharing";
import { printable } from "@mcpyard/core";
import { findServer, loadServers } from "@mcpyard/trust";
import type { Command } from "commander";
import type { Cli } from "../../cli.js";
import { addExamples } from "../../command.js";
import { print } from "../../terminal/output.js";

export function define(command: Command, cli: Cli): void {
  command
    .argument("[server]", "its processes in every project; without it, all shared servers")
    .action(async (name: string | undefined) => {
      const stopped = await stopShared({ name }, cli);
      for (const each of stopped)
        print(printable(`Stopped "${each.name}" (process ${each.pid}) in ${each.folder}`));
      if (stopped.length > 0) return;
      // A mistyped name must not pass for a server that has stopped.
      if (name !== undefined) findServer(loadServers(cli), name);
      print(
        printable(
          name === undefined ? "Nothing runs in the background" : `"${name}" does not run in the background`,
        ),
      );
    });
  addExamples(command, "stop browser", "stop");
}
