// Codex's layers of config, as far as they bear on servers.
import { join, resolve } from "node:path";
import { findProject } from "@mcpyard/config";
import { isInside, quietly, readTextFile, YardError } from "@mcpyard/core";
import { parse, type TomlError } from "smol-toml";
import type { AgentPlace, AgentServer } from "./adapter.js";
import { mergeTables, optionUses, type Table, tableAt, textAt, without } from "./fields.js";
import { namesIn } from "./folder-search.js";
import { pluginServers } from "./plugin-servers.js";
import { homeOf, jsonIn, type ProjectFile, parseFile, projectFiles } from "./project-files.js";

/** The keys of an entry that say how Codex treats the server, and not what it starts. */
export const SERVER_SETTINGS = [
  ...["enabled", "required", "enabled_tools", "disabled_tools", "tools", "default_tools_approval_mode"],
  ...["startup_timeout_sec", "startup_timeout_ms", "tool_timeout_sec", "supports_parallel_tool_calls"],
  "omit_tools_from",
];

export interface ProjectLayer extends ProjectFile {
  /** Absent if the file does not parse. */
  readonly config: Table | undefined;
  /** Whether Codex would apply it if it were run by itself. */
  readonly isTrusted: boolean;
}

export interface CodexConfig {
  /** The system's, the user's and the chosen profile's files. */
  readonly user: Table;
  /** Outermost first. */
  readonly projects: readonly ProjectLayer[];
  /** What the user's own arguments set. */
  readonly given: Table;
  /** The entries of the user's plugins, with the user's settings for them. */
  readonly plugins: Table;
  /** The places in `args` of the words that set servers, plugins or trust. */
  readonly serverArgs: ReadonlySet<number>;
}

export function readCodexConfig(place: AgentPlace): CodexConfig {
  const home = resolve(place.cwd, place.env.CODEX_HOME || join(homeOf(place), ".codex"));
  const allArgs = [...place.leadingArgs, ...place.args];
  const profiles = optionUses(allArgs, "-p", "--profile").map(({ value }) => `${value}.config.toml`);
  const own = allArgs.includes("--ignore-user-config") ? [] : ["config.toml", ...profiles];
  const files = ["/etc/codex/config.toml", ...own.map((name) => join(home, name))];
  const user = mergeTables(...files.map((path) => usersFile(path)));
  const given = mergeTables(
    ...optionUses(allArgs, "-c", "--config").map(({ value }) => parseOverride(value)),
  );
  const usersOwn = mergeTables(user, given);
  const projects = projectFiles(place, [".codex"])
    .filter(({ path }) => path !== home)
    .map(({ path, folder }) => ({ path: join(path, "config.toml"), folder }))
    .map((file) => ({
      ...file,
      config: parseFile(file.path, parseToml),
      isTrusted: isTrusted(file, usersOwn, place),
    }))
    .reverse();
  const uses = optionUses(place.args, "-c", "--config").filter(({ value }) =>
    /^\s*(mcp_servers|projects|plugins)\b/.test(value),
  );
  const serverArgs = new Set(uses.flatMap(({ words }) => words));
  return { user, projects, given, plugins: pluginEntries(usersOwn, home), serverArgs };
}

const parseToml = (text: string) => parse(text.replace(/^\uFEFF/, ""), { integersAsBigInt: "asNeeded" });

/** Without it, the user's denials would not reach our entries. */
function usersFile(path: string): Table {
  const text = readTextFile(path) ?? "";
  try {
    return parseToml(text);
  } catch (error) {
    // The parser's own message quotes the file, which may hold secrets.
    throw new YardError("CONFIG_SYNTAX", `${path}:${(error as TomlError).line}: this is not valid TOML`, {
      hint: "Correct it, then try again.",
    });
  }
}

/** Codex splits the key at every dot, and takes a value that is not TOML as text. */
function parseOverride(override: string): Table {
  const [, key = "", text = ""] = /^([^=]*)=(.*)$/s.exec(override) ?? [];
  const value: unknown = quietly(() => parse(`value = ${text}`).value) ?? text;
  return key
    .trim()
    .split(".")
    .reduceRight((inner, step) => ({ [step]: inner }), value) as Table;
}

/** The folders by which Codex looks up whether a project's file is trusted, in order. */
export function trustKeys({ folder }: ProjectFile, place: AgentPlace): string[] {
  const { root, key } = findProject(folder, homeOf(place));
  return [folder, root, key].map(asTrustKey);
}

/** On Windows, Codex looks for a folder in lower case first, and then in any. */
function asTrustKey(path: string): string {
  return process.platform === "win32" ? path.replace(/[A-Z]/g, (letter) => letter.toLowerCase()) : path;
}

function isTrusted(file: ProjectFile, config: Table, place: AgentPlace): boolean {
  const cwd = resolve(
    place.cwd,
    optionUses([...place.leadingArgs, ...place.args], "-C", "--cd").at(-1)?.value ?? ".",
  );
  const isRead = isInside(findProject(cwd, homeOf(place)).root, file.folder) && isInside(file.folder, cwd);
  const known = Object.keys(tableAt(config, "projects"));
  const levels = trustKeys(file, place)
    .flatMap((key) => [key, ...known.filter((other) => asTrustKey(other) === key)])
    .flatMap((key) => textAt(config, "projects", key, "trust_level") ?? []);
  return isRead && levels[0] === "trusted";
}

function pluginEntries(config: Table, home: string): Table {
  if (tableAt(config, "features").plugins === false) return {};
  const entries = Object.entries(tableAt(config, "plugins")).flatMap(([id, settings]) => {
    if (tableAt(settings).enabled === false) return [];
    const [name = "", marketplace = ""] = id.split("@");
    const versions = join(home, "plugins/cache", marketplace, name);
    const present = namesIn(versions).sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
    const root = join(versions, present.includes("local") ? "local" : (present.at(-1) ?? ""));
    return pluginServers(root, jsonIn(join(root, ".codex-plugin/plugin.json"))).map(([server, entry]) => [
      server,
      {
        ...without(entry, ["type"]),
        ...(typeof entry.cwd === "string" && { cwd: resolve(root, entry.cwd) }),
        ...tableAt(settings, "mcp_servers", server),
      },
    ]);
  });
  return Object.fromEntries(entries);
}

/** The user's own entries. One in a config takes the place of a plugin's. */
export function userEntries({ plugins, user, given }: CodexConfig): Table {
  return { ...plugins, ...mergeTables(tableAt(user, "mcp_servers"), tableAt(given, "mcp_servers")) };
}

export function codexServers(place: AgentPlace): AgentServer[] {
  const config = readCodexConfig(place);
  const contested = new Set(
    config.projects.flatMap((layer) => Object.keys(tableAt(layer.config, "mcp_servers"))),
  );
  return Object.entries(userEntries(config))
    .map(([name, entry]) => ({ name, entry: tableAt(entry) }))
    .filter(({ entry }) => entry.command ?? entry.url)
    .map(({ name, entry }) => ({
      name,
      entry: without(entry, SERVER_SETTINGS),
      isOff: entry.enabled === false,
      isContested: contested.has(name),
    }));
}
