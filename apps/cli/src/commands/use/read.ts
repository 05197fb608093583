import type { Command } from "commander";
import type { Cli } from "../../cli.js";
import { addExamples } from "../../command.js";
import { printJson } from "../../terminal/output.js";
import { printResource } from "./content.js";
import { withRequest, withYard } from "./with-yard.js";

export function define(command: Command, cli: Cli): void {
  command
    .argument("<server>")
    .argument("<uri>", "as `mcpyard resources` shows it")
    .option("--json", "print the whole result as JSON")
    .action((server: string, uri: string, flags: { json?: boolean }) =>
      withYard(cli, server, async (yard) => {
        const connection = yard.connection(server);
        const result = await withRequest(connection, `Reading ${uri}`, (options) =>
          connection.readResource(uri, options),
        );
        if (flags.json) printJson(result);
        else printResource(result.contents);
      }),
    );
  addExamples(command, "read docs docs://guide/intro.md", "read docs docs://logo.png > logo.png");
}
