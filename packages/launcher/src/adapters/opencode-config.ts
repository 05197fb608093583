// opencode's config files. It fills in `{env:…}` and `{file:…}` before it parses, so they can change any part of one.
import { dirname, join, resolve } from "node:path";
import { findProject, parseDocument } from "@mcpyard/config";
import { expandHome, isInside, isRecord, quietly, readTextFile } from "@mcpyard/core";
import type { AgentPlace, AgentServer } from "./adapter.js";
import { mergeTables, type Table, tableAt, without } from "./fields.js";
import { filesIn, homeOf, projectFiles } from "./project-files.js";

const CONFIG_NAMES = ["opencode.json", "opencode.jsonc"];

/** In the order that opencode merges those of one folder. */
export const PROJECT_NAMES = [...CONFIG_NAMES, ...CONFIG_NAMES.map((name) => `.opencode/${name}`)];

const MAX_INCLUDED_BYTES = 1024 * 1024;

/** The config that opencode makes of a text. Throws if it does not parse. */
function parseConfig(text: string, path: string, place: AgentPlace): Table {
  const included = (name: string) =>
    quietly(() => readTextFile(resolve(dirname(path), expandHome(name, homeOf(place))), MAX_INCLUDED_BYTES));
  const filled = text
    .replace(/\{env:([^}]{1,4096})\}/g, (_, name) => place.env[name] ?? "")
    .replace(/\{file:([^}]{1,4096})\}/g, (_, name) =>
      JSON.stringify(included(name)?.trim() ?? "").slice(1, -1),
    );
  const config = tableAt(parseDocument(filled, path, { keepNumbers: true }).value);
  return typeof config.permission === "string"
    ? { ...config, permission: { "*": config.permission } }
    : config;
}

export function readConfig(path: string, place: AgentPlace): Table {
  return parseConfig(readTextFile(path) ?? "", path, place);
}

/** Nothing for a project's file that does not parse, which opencode may not even read. */
export function configIn(path: string, place: AgentPlace): Table {
  return quietly(() => readConfig(path, place)) ?? {};
}

export function userFolder(place: AgentPlace): string {
  return join(place.env.XDG_CONFIG_HOME || join(homeOf(place), ".config"), "opencode");
}

/** The user's own layers, lowest first. Throws if a file does not parse, since its denials would be missed. */
export function userConfigs(place: AgentPlace): Table[] {
  const { env, cwd } = place;
  const home = homeOf(place);
  // Outside a repository, opencode's search for a project's files goes on through the home folder.
  const reachesHome = !findProject(cwd, home).isRepository && isInside(home, cwd);
  const folders = [
    ...(reachesHome ? [home] : []),
    join(home, ".opencode"),
    env.OPENCODE_CONFIG_DIR || [],
  ].flat();
  const paths = [
    ...filesIn([userFolder(place)], ["config.json", ...CONFIG_NAMES]).map(({ path }) => path),
    ...(env.OPENCODE_CONFIG ? [env.OPENCODE_CONFIG] : []),
    ...filesIn(folders, CONFIG_NAMES).map(({ path }) => path),
  ];
  const inline = [
    env.OPENCODE_CONFIG_CONTENT,
    env.OPENCODE_PERMISSION && `{"permission":${env.OPENCODE_PERMISSION}}`,
  ];
  return [
    ...paths.map((path) => readConfig(resolve(cwd, path), place)),
    ...inline.map((text) => quietly(() => parseConfig(text ?? "", join(cwd, "inline"), place)) ?? {}),
  ];
}

/** What the user already passes in the variable that we use, as it was written. */
export function givenConfig({ env }: AgentPlace): Table {
  return tableAt(
    parseDocument(env.OPENCODE_CONFIG_CONTENT ?? "", "OPENCODE_CONFIG_CONTENT", { keepNumbers: true }).value,
  );
}

/** A config's entries by name, those that are nested in `mcp.servers` too. */
export function serversIn(config: Table): Table {
  const outer = tableAt(config, "mcp");
  const isNested = isRecord(outer.servers) && typeof outer.servers.type !== "string";
  return {
    ...(isNested ? without(outer, ["servers", "timeout"]) : outer),
    ...(isNested && tableAt(outer, "servers")),
  };
}

export function opencodeServers(place: AgentPlace): AgentServer[] {
  const ofProject = projectFiles(place, PROJECT_NAMES).map(({ path }) => serversIn(configIn(path, place)));
  return Object.entries(mergeTables(...userConfigs(place).map(serversIn))).map(([name, entry]) => ({
    name,
    entry: without(tableAt(entry), ["enabled", "disabled", "timeout"]),
    isOff: tableAt(entry).enabled === false || tableAt(entry).disabled === true,
    isContested: ofProject.some((servers) => Object.hasOwn(servers, name)),
  }));
}

/** Stands for the brace of a placeholder, until `configText` writes that as an escape. */
const INERT_BRACE = "\uF8F0";

/** A copy of what a project supplied, in which opencode will find nothing to fill in. */
export function inert(config: Table): Table {
  return JSON.parse(JSON.stringify(config).replace(/\{(?=env:|file:)/g, INERT_BRACE));
}

export function configText(config: Table): string {
  return JSON.stringify(config).replaceAll(INERT_BRACE, "\\u007b");
}
