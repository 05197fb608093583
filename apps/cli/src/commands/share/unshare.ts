import { readSharing, unshareEntry } from "@mcpyard/client/sharing";
import { printable, YardError, yardPaths } from "@mcpyard/core";
import { findServer, loadServers } from "@mcpyard/trust";
import type { Command } from "commander";
import type { Cli } from "../../cli.js";
import { addExamples } from "../../command.js";
import { print } from "../../terminal/output.js";

export function define(command: Command, cli: Cli): void {
  command.argument("<server>").action(async (name: string) => {
    const { entry } = findServer(loadServers(cli), name);
    const wasShared = readSharing(cli)(entry);
    if (!(await unshareEntry(entry, cli))) {
      throw new YardError("OPTION_INVALID", printable(`"${name}" is shared by a pattern in your policy`), {
        hint: printable(
          `Narrow the pattern in ${yardPaths(cli).configFile}, or give this name "share": false.`,
        ),
      });
    }
    print(
      printable(
        wasShared ? `Unshared "${name}": each caller starts its own again` : `"${name}" is not shared`,
      ),
    );
  });
  addExamples(command, "unshare browser");
}
