import { printableLines, VERSION } from "@mcpyard/core";
import { Command } from "commander";
import type { Cli } from "./cli.js";
import { collect } from "./command.js";
import { commandGroups } from "./commands/index.js";
import { addHelp } from "./help.js";

function addSourceOptions(command: Command): void {
  command
    .option("--mcp-config <file|json>", "load more servers for this run (repeatable)", collect)
    .option("--strict-mcp-config", "use only the servers from --mcp-config");
}

/** The command-line parser. Only the commands that `wanted` picks are loaded and can run.
 * With `alone`, the others are not even listed. */
export async function createProgram(
  cli: Cli,
  wanted: (name: string) => boolean,
  { alone = false } = {},
): Promise<Command> {
  const program = new Command("mcpyard")
    .description("One MCP configuration, one trust gate and one sign-in for every agent you use.")
    .version(VERSION, "-v, --version")
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({
      // An unknown option is echoed, and its value may be a secret.
      outputError: (text, write) =>
        write(printableLines(text.replace(/(unknown option '[^=]*=).*'/s, "$1…'"))),
    });
  addSourceOptions(program);
  program.hook("preAction", (_, command) => {
    const [before, after] = [program.opts(), command.opts()];
    cli.mcpConfig = [...(before.mcpConfig ?? []), ...(after.mcpConfig ?? [])];
    cli.strictMcpConfig = Boolean(before.strictMcpConfig || after.strictMcpConfig);
  });

  for (const [heading, entries] of Object.entries(commandGroups)) {
    for (const entry of entries) {
      if (alone && !wanted(entry.name)) continue;
      const command = program
        .command(entry.name)
        .description(entry.summary)
        .summary(entry.summary)
        .helpGroup(heading);
      if (!wanted(entry.name)) continue;
      command.showHelpAfterError(`See: mcpyard ${entry.name} --help`);
      (await entry.load()).define(command, cli, (others) => createProgram(cli, others));
      if (entry.readsServers) addSourceOptions(command);
    }
  }
  if (!alone) addHelp(program);
  return program;
}
