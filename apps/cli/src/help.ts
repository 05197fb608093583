import { didYouMean, printable } from "@mcpyard/core";
import type { Command, Help } from "commander";
import { usageError } from "./command.js";

/** The way in, as command lines. Each is described by its command's summary. */
const FIRST_STEPS = ["migrate", "add NAME -- COMMAND", "run claude", "deny SERVER TOOL", "logs", "doctor"];

/** Gives the program a help of one screen, and a `help` command that has the rest. Call it after adding the commands. */
export function addHelp(program: Command): void {
  program
    .helpCommand(false)
    .configureHelp({ formatHelp: overview })
    .command("help")
    .summary("Explain a command, or with --all each of them in a line")
    .helpGroup("Set up:")
    .configureHelp({})
    .argument("[command...]")
    .option("-a, --all", "list every command with what it does")
    .action((names: string[], { all }: { all?: boolean }) => {
      if (all) program.configureHelp({});
      names.reduce(subcommand, program).outputHelp();
    });
}

function subcommand(parent: Command, name: string): Command {
  // What follows the command in `help add fs` is its arguments.
  if (parent.commands.length === 0) return parent;
  const found = parent.commands.find((one) => one.name() === name);
  if (found) return found;
  const names = parent.commands.map((one) => one.name());
  throw usageError(`There is no command "${printable(name)}"`, didYouMean(name, names));
}

function overview(program: Command, help: Help): string {
  const summaryOf = (line: string) => subcommand(program, line.split(" ")[0] as string).summary();
  const groups = new Map<string, string[]>();
  for (const command of program.commands) {
    const heading = command.helpGroup().replace(/:$/, "");
    groups.set(heading, [...(groups.get(heading) ?? []), command.name()]);
  }
  const table = (rows: string[][]) => {
    const width = Math.max(...rows.map(([term = ""]) => term.length));
    return rows.map(([term = "", text = ""]) => help.formatItem(term, width, text, help));
  };
  return [
    `Usage: ${help.commandUsage(program)}`,
    program.description(),
    "",
    "Start here:",
    ...table(FIRST_STEPS.map((line) => [line, summaryOf(line)])),
    "",
    "Commands:",
    ...table(Array.from(groups, ([heading, names]) => [heading, names.join(", ")])),
    "",
    "With no command, mcpyard opens its panel. -v prints the version.",
    "See more with: mcpyard help COMMAND, or mcpyard help --all",
    "",
  ].join("\n");
}
