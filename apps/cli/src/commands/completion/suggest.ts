import { printable } from "@mcpyard/core";
import type { Command, Option } from "commander";
import type { Cli } from "../../cli.js";
import type { ParserFor } from "../../command.js";
import type { Suggestion } from "./line.js";

type Suggestions = readonly Suggestion[] | "files";

/** What can follow `words`, by the real parser's commands, options and arguments. It starts no server. */
export async function suggest(
  words: readonly string[],
  current: string,
  cli: Cli,
  parserFor: ParserFor,
): Promise<Suggestions> {
  const program = await parserFor((name) => words.includes(name));
  const { command, operands, pending, isRaw, sources } = walk(program, words);
  const here = { ...cli, ...sources };
  const [, flag = ""] = (!isRaw && !pending && /^(--[^=]+)=/.exec(current)) || [];
  const option = pending ?? findOption(command, flag);
  let found: Suggestions;
  if (option) {
    const kind = option.long === "--only" ? "server" : (/[<[](.*)/.exec(option.flags)?.[1] ?? "");
    found = await valuesFor(kind, option.argChoices, here);
    if (flag && found !== "files")
      found = found.map(({ value, about }) => ({ value: `${flag}=${value}`, about }));
  } else if (current.startsWith("-") && !isRaw) {
    const options = command.createHelp().visibleOptions(command);
    found = options.map(({ long, short = "", description }) => ({
      value: long ?? short,
      about: description,
    }));
  } else if (command === program) {
    const commands = program.createHelp().visibleCommands(program);
    found = commands.map((one) => ({ value: one.name(), about: one.summary() || one.description() }));
  } else {
    const last = command.registeredArguments.at(-1);
    const argument = command.registeredArguments[operands] ?? (last?.variadic ? last : undefined);
    found = await valuesFor(argument?.name() ?? "", argument?.argChoices, here);
    // A server named --yes must not turn into the option.
    if (!isRaw && found !== "files") found = found.filter(({ value }) => !value.startsWith("-"));
  }
  if (found === "files") return found;
  return found.filter(({ value }) => value.startsWith(current) && printable(value) === value);
}

/** Follows the words as the parser would, but forgives a line that is not finished. */
function walk(program: Command, words: readonly string[]) {
  const sources = { mcpConfig: [] as string[], strictMcpConfig: words.includes("--strict-mcp-config") };
  let [command, operands, isRaw] = [program, 0, false];
  let pending: Option | undefined;
  for (const word of words) {
    if (pending) {
      if (pending.long === "--mcp-config") sources.mcpConfig.push(word);
      pending = undefined;
    } else if (word === "--" && !isRaw) isRaw = true;
    else if (word.startsWith("-") && !isRaw) {
      if (word.startsWith("--mcp-config=")) sources.mcpConfig.push(word.slice("--mcp-config=".length));
      pending = findOption(command, word);
    } else if (command !== program) operands++;
    // Any other word before the command, such as `mcp` or `help`, leaves the command still to come.
    else command = program.commands.find((one) => one.name() === word) ?? program;
  }
  return { command, operands, pending, isRaw, sources };
}

/** The option of that name, if it takes a value. */
function findOption(command: Command, flag: string): Option | undefined {
  return command.options.find(({ long, short, required }) => required && (long === flag || short === flag));
}

/** `kind` is what the help calls the value, as in `<server>` or `<file|json>`. */
async function valuesFor(
  kind: string,
  choices: readonly string[] | undefined,
  cli: Cli,
): Promise<Suggestions> {
  if (choices) return choices.map((value) => ({ value }));
  if (/^servers?\b/.test(kind)) return (await import("./names.js")).serverNames(cli);
  if (/^profile\b/.test(kind)) return (await import("./names.js")).profileNames(cli);
  return /^(file|path|target|args)\b/.test(kind) ? "files" : [];
}
