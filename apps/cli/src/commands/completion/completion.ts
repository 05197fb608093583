import { readFileSync } from "node:fs";
import { Argument, type Command, Option } from "commander";
import type { Cli } from "../../cli.js";
import type { ParserFor } from "../../command.js";
import { print } from "../../terminal/output.js";
import { splitLine } from "./line.js";
import { SHELLS, type ShellName } from "./shells.js";
import { suggest } from "./suggest.js";

export function define(command: Command, cli: Cli, parserFor: ParserFor): void {
  command
    .addArgument(new Argument("<shell>").choices(Object.keys(SHELLS)))
    // The line comes on stdin, since it may hold a secret and other users can see arguments.
    .addOption(new Option("--answer", "complete the command line on stdin").hideHelp())
    .action(async (name: ShellName, { answer }: { answer?: boolean }) => {
      const shell = SHELLS[name];
      if (!answer) return print(shell.script);
      const [replaced = "", ...lines] = readFileSync(0, "utf8").replace(/\n$/, "").split("\n");
      const line = splitLine(lines.join("\n"));
      const suggestions = await suggest(line.before.slice(1), line.current, cli, parserFor);
      if (suggestions === "files") return print("files");
      print(
        ["words", ...suggestions.map((suggestion) => shell.format(suggestion, line, replaced))].join("\n"),
      );
    });
  command.addHelpText(
    "after",
    `
To turn it on:
  bash  in ~/.bashrc:                  eval "$(mcpyard completion bash)"
  zsh   in ~/.zshrc, after compinit:   eval "$(mcpyard completion zsh)"
  fish  once:                          mcpyard completion fish > ~/.config/fish/completions/mcpyard.fish`,
  );
}
