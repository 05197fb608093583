// Keeps opencode from starting a project's servers, and leaves it the project's other settings.
import { statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { findProject, parseDocument } from "@mcpyard/config";
import { isInside, quietly, realTarget } from "@mcpyard/core";
import type { AgentRequest } from "./adapter.js";
import { mergeTables, optionUses, type Table, tableAt, without } from "./fields.js";
import { namesIn } from "./folder-search.js";
import { configIn, PROJECT_NAMES, readConfig, serversIn, userFolder } from "./opencode-config.js";
import {
  filesIn,
  homeOf,
  type ProjectFile,
  parseFile,
  projectFiles,
  ungatedWarning,
} from "./project-files.js";

export interface GatedProject {
  /** The project's layers, for the rules in them. */
  readonly configs: readonly Table[];
  /** The servers to switch off. */
  readonly names: readonly string[];
  /** The settings to pass again, if opencode is kept from reading the project's files. */
  readonly carried: Table;
  readonly env: Record<string, string>;
}

/** Placeholders, and what parsers differ on: the end of a comment, and a key that is a prototype. */
const MAY_READ_OTHERWISE = /\{(env|file):|[\u2028\u2029]|\r(?!\n)|__proto__|\\u005f/i;

export function gateProject(request: AgentRequest): GatedProject {
  const { servers, env, warn } = request;
  if (/^(1|true)$/i.test(env.OPENCODE_DISABLE_PROJECT_CONFIG ?? ""))
    return { configs: [], names: [], carried: {}, env: {} };
  const files = projectFiles(request, PROJECT_NAMES).map((file) => {
    const config = configIn(file.path, request);
    return { ...file, config, names: Object.keys(serversIn(config)) };
  });
  const byName = new Map(servers.map((server) => [server.name, server]));
  for (const { path, names } of files) {
    if (names.some((name) => !byName.has(name))) warn(ungatedWarning(path, "they are switched off"));
  }
  // An entry merges into ours of that name. It can add nothing that matters to one for our own address.
  const wouldAddToOurs = (name: string) => {
    const server = byName.get(name);
    return server !== undefined && !(server.inTree && server.entry.type === "remote");
  };
  if (files.some(({ path, names }) => !isCertain(path) || names.some(wouldAddToOurs)))
    return withoutProjectFiles(request);
  const configs = files.map(({ config }) => config).reverse();
  return { configs, names: files.flatMap(({ names }) => names), carried: {}, env: {} };
}

function isCertain(path: string): boolean {
  const readsPlainly = (text: string) => {
    const { value, repeatedKeys } = parseDocument(text, path);
    // An entry that is named `servers` may be taken for a map of entries too.
    const isAmbiguous = ["type", "enabled"].some((key) => key in tableAt(value, "mcp", "servers"));
    return !MAY_READ_OTHERWISE.test(text) && repeatedKeys.length === 0 && !isAmbiguous;
  };
  return parseFile(path, readsPlainly) ?? false;
}

/** The one switch for all of a project's servers also hides its settings, agents and instructions. */
function withoutProjectFiles(request: AgentRequest): GatedProject {
  const folders = foldersRead(request);
  const files = filesIn(folders.toReversed(), PROJECT_NAMES);
  const configs = files.map((file) => withFullPaths(readConfig(file.path, request), file));
  const linked = linkedFolder(request, folders);
  const named = (name: string) => filesIn(folders, [name]).map(({ path }) => path);
  const instructions = [
    // With a folder of config named, opencode looks there for the user's own instructions.
    ...(linked ? filesIn([userFolder(request)], ["AGENTS.md"]).map(({ path }) => path) : []),
    ...(["AGENTS.md", "CLAUDE.md"].map(named).find((paths) => paths.length > 0) ?? []),
  ];
  const listed = (key: string) => configs.flatMap((config) => config[key] ?? []);
  const switches = Object.entries(mergeTables(...configs.map(serversIn)));
  return {
    configs,
    names: switches.flatMap(([name, entry]) => (tableAt(entry).enabled === false ? name : [])),
    carried: {
      ...without(mergeTables(...configs), ["mcp"]),
      instructions: [...instructions, ...listed("instructions")],
      plugin: listed("plugin"),
    },
    env: { OPENCODE_DISABLE_PROJECT_CONFIG: "1", ...(linked && { OPENCODE_CONFIG_DIR: linked }) },
  };
}

const isFolder = (path: string) => quietly(() => statSync(path).isDirectory()) === true;

/** From where opencode works up to the repository's root, nearest first. */
function foldersRead(request: AgentRequest): string[] {
  const { cwd, args, turn } = request;
  const named = optionUses(args, "--dir").at(-1)?.value ?? (turn || args[0] === "run" ? undefined : args[0]);
  const start = realTarget(named && isFolder(resolve(cwd, named)) ? resolve(cwd, named) : cwd);
  const home = homeOf(request);
  const { root, isRepository } = findProject(start, home);
  const folders = new Set<string>();
  for (let folder = start; !folders.has(folder); folder = dirname(folder)) folders.add(folder);
  return [...folders].filter((folder) => !isRepository || isInside(root, folder));
}

function withFullPaths(config: Table, { path, folder }: ProjectFile): Table {
  const located = (list: unknown, isRelative: RegExp, base: string) =>
    [list ?? []]
      .flat()
      .map((item) => (typeof item === "string" && isRelative.test(item) ? resolve(base, item) : item));
  return {
    ...config,
    instructions: located(config.instructions, /^(?!https?:|~)/, folder),
    plugin: located(config.plugin, /^\.\.?\//, dirname(path)),
  };
}

/** A folder with links to the agents, commands and so on in the project's `.opencode`, but to none of its files. */
function linkedFolder(request: AgentRequest, folders: readonly string[]): string | undefined {
  const home = homeOf(request);
  const parts = filesIn(folders.filter((folder) => folder !== home).toReversed(), [".opencode"]).flatMap(
    ({ path }) =>
      namesIn(path)
        .filter(
          (name) => /^(agent|mode|command|plugin|tool|skill)s?$/.test(name) && isFolder(join(path, name)),
        )
        .map((name) => [name, join(path, name)] as const),
  );
  const nearest = new Map(request.env.OPENCODE_CONFIG_DIR ? [] : parts);
  for (const [name, path] of parts) {
    if (nearest.get(name) !== path)
      request.warn(`opencode runs without ${path}, because it is kept from reading this project's config`);
  }
  const [first] = [...nearest].map(([name, path]) => request.link(`opencode/${name}`, path));
  if (!first) return undefined;
  // opencode would install this package in every new folder of config, and wait for that. Nothing here uses it.
  const dependencies = { "@opencode-ai/plugin": "*" };
  request.file("opencode/package.json", JSON.stringify({ dependencies }));
  request.file("opencode/package-lock.json", JSON.stringify({ packages: { "": { dependencies } } }));
  request.file("opencode/node_modules/.keep", "");
  return dirname(first);
}
