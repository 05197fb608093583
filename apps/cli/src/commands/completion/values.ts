import { type Argument, type Command, Option } from "commander";
import type { Cli } from "../../cli.js";
import type { Suggestion, Suggestions } from "./line.js";

/** Where on a command line a value is wanted. */
interface Place {
  readonly program: Command;
  /** The command's arguments that are already typed. */
  readonly operands: readonly string[];
  readonly cli: Cli;
}

type Source = (place: Place) => Suggestions | Promise<Suggestions>;

const words = (values: readonly string[]): Suggestion[] => values.map((value) => ({ value }));
const files: Source = () => "files";
const servers: Source = async ({ cli }) => (await import("./names.js")).serverNames(cli);
const profiles: Source = async ({ cli }) => (await import("./names.js")).profileNames(cli);
const secrets: Source = async ({ cli }) =>
  words((await import("./rare-names.js")).listSecrets(cli).map(({ name }) => name));

export function subcommandsOf(command: Command | undefined): Suggestion[] {
  return (command?.commands ?? []).map((one) => ({
    value: one.name(),
    about: one.summary() || one.description(),
  }));
}

async function settings({ cli }: Place) {
  const { settingKeys } = await import("./rare-names.js");
  const ids = (await import("./names.js")).profileNames(cli).map(({ value }) => value);
  return settingKeys(ids).filter(({ key }) => !key.split(".").includes("NAME"));
}

const settingValues: Source = async (place) => {
  const setting = (await settings(place)).find(({ key }) => key === place.operands[0]);
  if (setting?.key.endsWith(".servers")) return servers(place);
  return setting?.takesPaths ? "files" : words(setting?.choices ?? []);
};

/** By a command with its flag or argument, or else by what the help calls the value, as in `<server>`. */
const SOURCES: Record<string, Source> = {
  ...Object.fromEntries(["file", "path", "dir", "folder", "target", "args"].map((kind) => [kind, files])),
  server: servers,
  servers,
  profile: profiles,
  tools: () => words(["@writes", "@destructive"]),
  setting: async (place) =>
    (await settings(place)).map(({ key, description }) => ({ value: key, about: description })),
  ...Object.fromEntries(["set", "add", "unset"].map((name) => [`config ${name} value`, settingValues])),
  "help command": ({ program, operands: [name] }) =>
    subcommandsOf(name === undefined ? program : program.commands.find((one) => one.name() === name)),
  "gateway --only": servers,
  "gateway --exclude": servers,
  "gateway --scope": async () => words((await import("./rare-names.js")).SCOPES),
  "harness --include-profile": profiles,
  "harness --exclude-profile": profiles,
  "secret set name": secrets,
  "secret remove name": secrets,
  "token remove name": async ({ cli }) =>
    words((await import("@mcpyard/http/tokens")).listTokens(cli).map(({ name }) => name)),
};

/** Where the values of an option or argument come from, unless they are free text. */
export function sourceOf(wanted: Argument | Option, command: Command): Source | undefined {
  const { argChoices } = wanted;
  if (argChoices) return () => words(argChoices);
  const isOption = wanted instanceof Option;
  const kind = isOption ? /[<[](\w*)/.exec(wanted.flags)?.[1] : wanted.name();
  const path = command.parent?.parent ? `${command.parent.name()} ${command.name()}` : command.name();
  return SOURCES[`${path} ${isOption ? wanted.long : kind}`] ?? SOURCES[kind ?? ""];
}
