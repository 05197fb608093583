import { printable } from "@mcpyard/core";
import type { Argument, Command, Option } from "commander";
import type { Cli } from "../../cli.js";
import type { ParserFor } from "../../command.js";
import type { Suggestions } from "./line.js";
import { sourceOf, subcommandsOf } from "./values.js";

/** What can follow `words`, by the real parser's commands, options and arguments. It starts no server. */
export async function suggest(
  words: readonly string[],
  current: string,
  cli: Cli,
  parserFor: ParserFor,
): Promise<Suggestions> {
  const program = await parserFor((name) => words.includes(name));
  const { command, operands, pending, isRaw, sources } = walk(program, words);
  const valuesFor = async (wanted: Argument | Option) =>
    (await sourceOf(wanted, command)?.({ program, operands, cli: { ...cli, ...sources } })) ?? [];
  const [, flag = ""] = (!isRaw && !pending && /^(--[^=]+)=/.exec(current)) || [];
  const option = pending ?? findOption(command, flag);
  let found: Suggestions;
  if (option) {
    found = await valuesFor(option);
    if (flag && found !== "files")
      found = found.map(({ value, about }) => ({ value: `${flag}=${value}`, about }));
  } else if (current.startsWith("-") && !isRaw) {
    const options = command.createHelp().visibleOptions(command);
    found = options.map(({ long, short = "", description }) => ({
      value: long ?? short,
      about: description,
    }));
  } else if (command.commands.length > 0) {
    found = subcommandsOf(command);
  } else {
    const last = command.registeredArguments.at(-1);
    const argument = command.registeredArguments[operands.length] ?? (last?.variadic ? last : undefined);
    found = argument ? await valuesFor(argument) : [];
    // A server named --yes must not turn into the option.
    if (!isRaw && found !== "files") found = found.filter(({ value }) => !value.startsWith("-"));
  }
  if (found === "files") return found;
  return found.filter(({ value }) => value.startsWith(current) && printable(value) === value);
}

/** Follows the words as the parser would, but forgives a line that is not finished. */
function walk(program: Command, words: readonly string[]) {
  const sources = { mcpConfig: [] as string[], strictMcpConfig: words.includes("--strict-mcp-config") };
  const operands: string[] = [];
  let [command, isRaw] = [program, false];
  let pending: Option | undefined;
  for (const word of words) {
    if (pending) {
      if (pending.long === "--mcp-config") sources.mcpConfig.push(word);
      pending = undefined;
    } else if (word === "--" && !isRaw) isRaw = true;
    else if (word.startsWith("-") && !isRaw) {
      if (word.startsWith("--mcp-config=")) sources.mcpConfig.push(word.slice("--mcp-config=".length));
      pending = findOption(command, word);
    } else if (command.commands.length === 0) operands.push(word);
    // Any other word before a command, such as `mcp`, leaves that command still to come.
    else command = command.commands.find((one) => [one.name(), ...one.aliases()].includes(word)) ?? command;
  }
  return { command, operands, pending, isRaw, sources };
}

/** The option of that name, if it takes a value. */
function findOption(command: Command, flag: string): Option | undefined {
  return command.options.find(({ long, short, required }) => required && (long === flag || short === flag));
}
