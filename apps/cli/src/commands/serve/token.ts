import { addToken, listTokens, removeToken } from "@mcpyard/http/tokens";
import type { Command } from "commander";
import type { Cli } from "../../cli.js";
import { addExamples } from "../../command.js";
import { note, print, printJson } from "../../terminal/output.js";
import { printTable } from "../../terminal/table.js";

export function define(command: Command, cli: Cli): void {
  command
    .command("add")
    .description("Make a token, and print it once")
    .argument("<name>", "the caller that it stands for, in rules and in the log")
    .action(async (name: string) => {
      print(await addToken(name, cli));
      note(
        `That is ${name}'s token, and it cannot be shown again. Servers need --named-tokens to accept it.`,
      );
    });
  command
    .command("list")
    .description("List the names of the tokens")
    .option("--json", "print JSON")
    .action((flags: { json?: boolean }) => {
      const tokens = listTokens(cli);
      if (flags.json) return printJson(tokens);
      if (tokens.length === 0) return note("There are no tokens. Make one with: mcpyard token add NAME");
      printTable(
        ["NAME", "CREATED"],
        tokens.map(({ name, created }) => [name, created]),
      );
    });
  command
    .command("remove")
    .description("Withdraw a token, and end its sessions")
    .argument("<name>")
    .action(async (name: string) => {
      await removeToken(name, cli);
      print(`Removed the token ${name}`);
    });
  addExamples(command, "token add build-bot", "token list", "token remove build-bot");
}
