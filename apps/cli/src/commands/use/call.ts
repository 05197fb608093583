import { text } from "node:stream/consumers";
import { printable } from "@mcpyard/core";
import type { Command } from "commander";
import type { Cli } from "../../cli.js";
import { addExamples } from "../../command.js";
import { printJson } from "../../terminal/output.js";
import { jsonArguments, parseArguments } from "./arguments.js";
import { printContent } from "./content.js";
import { ownToolName } from "./tool-help.js";
import { withRequest, withYard } from "./with-yard.js";

export function define(command: Command, cli: Cli): void {
  command
    .argument("<server>")
    .argument("<tool>", "its name as `mcpyard tools` shows it, or in full as mcp__server__tool")
    .argument("[arguments...]", "key=value pairs, one JSON object, or - to read that from stdin")
    .option("--json", "print the whole result as JSON")
    .option("-y, --yes", "say yes if a rule asks before this call")
    .action(
      async (server: string, tool: string, words: string[], flags: { json?: boolean; yes?: boolean }) => {
        const isPiped = words.length === 1 && words[0] === "-";
        const typedBy = isPiped ? jsonArguments(await text(process.stdin)) : parseArguments(words);
        await withYard(cli, server, async (yard) => {
          const connection = yard.connection(server);
          const result = await withRequest(connection, `Calling ${tool}`, async (options) => {
            const overseer = yard.oversight.of(connection);
            // The schema that types the values must be today's, not the cache's. So must the tool behind a full name.
            if (tool.startsWith("mcp__") || !overseer?.deniesByName(tool)) await connection.connect();
            const own = ownToolName(yard, server, tool);
            // A tool that the policy withholds is refused by the call itself, so that the log has it.
            const isWithheld = overseer?.withholds(own);
            const args = typedBy(isWithheld ? { type: "object" } : connection.tool(own).inputSchema);
            return connection.callTool(own, args, flags.yes ? { ...options, ask: () => true } : options);
          });
          const { content, structuredContent, isError } = result;
          if (isError) process.exitCode = 1;
          if (flags.json) printJson(result);
          else if (isError && content.length === 0)
            cli.logger.error(`${printable(tool)} failed, and gave no reason`);
          else if (content.length === 0 && structuredContent !== undefined) printJson(structuredContent);
          else printContent(content, isError ? process.stderr : process.stdout);
        });
      },
    );
  addExamples(
    command,
    "call fs read_text_file --help",
    "call fs read_text_file path=/tmp/a.txt head=10",
    "call fs read_multiple_files paths=/tmp/a.txt paths=/tmp/b.txt",
    `call fs list_directory '{"path": "/tmp"}' --json`,
  );
}
