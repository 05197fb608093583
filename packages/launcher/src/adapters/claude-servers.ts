// The servers that Claude Code has by itself: the user's entries, and those of the user's plugins.
import { join, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { findProject } from "@mcpyard/config";
import { isRecord, mapValues } from "@mcpyard/core";
import { matchesPattern } from "@mcpyard/policy";
import type { AgentPlace, AgentServer } from "./adapter.js";
import { optionUses, type Table, tableAt, textAt } from "./fields.js";
import { namesIn } from "./folder-search.js";
import { pluginServers } from "./plugin-servers.js";
import { homeOf, jsonIn, projectFiles } from "./project-files.js";

export const PROJECT_SETTINGS = [".claude/settings.json", ".claude/settings.local.json"];

export function claudeFolder(place: AgentPlace): string {
  return resolve(place.cwd, place.env.CLAUDE_CONFIG_DIR || join(homeOf(place), ".claude"));
}

export function claudeServers(place: AgentPlace): AgentServer[] {
  const state = jsonIn(
    join(place.env.CLAUDE_CONFIG_DIR ? claudeFolder(place) : homeOf(place), ".claude.json"),
  );
  const { root, key } = findProject(place.cwd, homeOf(place));
  const projects = [place.cwd, key, root].map((path) =>
    tableAt(state, "projects", path.replaceAll("\\", "/")),
  );
  const configured = Object.entries(
    Object.assign({}, ...[state, ...projects].map((owner) => tableAt(owner, "mcpServers"))),
  ).map(([name, entry]) => ({ name, entry: tableAt(entry) }));
  const targets = new Set(configured.map(({ entry }) => targetOf(entry)));
  const plugins = enabledPlugins(place)
    .flatMap((plugin) => serversOf(plugin, place))
    .map((server) => ({ ...server, isHidden: targets.has(targetOf(server.entry)) }));
  const off = new Set(projects.flatMap(({ disabledMcpServers }) => disabledMcpServers ?? []));
  const settings = [
    join(claudeFolder(place), "settings.json"),
    ...projectFiles(place, PROJECT_SETTINGS).map(({ path }) => path),
  ];
  const denials = settings
    .flatMap((path) => jsonIn(path).deniedMcpServers ?? [])
    .map((denial) => tableAt(denial));
  return [...configured, ...plugins].map((server) => ({
    ...server,
    isOff: off.has(server.name),
    isDenied: denials.some((denial) => denies(denial, server.entry)),
  }));
}

function denies({ serverCommand, serverUrl }: Table, { command, args = [], url }: Table): boolean {
  if (typeof url === "string") return typeof serverUrl === "string" && matchesPattern(serverUrl, url);
  return isDeepStrictEqual(serverCommand, [command, args].flat());
}

const targetOf = ({ url, command, args = [] }: Table) => JSON.stringify(url ?? [command, args]);

interface Plugin {
  /** `NAME@MARKETPLACE`. */
  readonly id: string;
  readonly root: string;
}

/** Those that the user's own settings or arguments enable, unless the project's settings disable them. */
function enabledPlugins(place: AgentPlace): Plugin[] {
  const folder = claudeFolder(place);
  const switches = tableAt(jsonIn(join(folder, "settings.json")), "enabledPlugins");
  const ofProject = projectFiles(place, PROJECT_SETTINGS).map(({ path }) =>
    tableAt(jsonIn(path), "enabledPlugins"),
  );
  const installed = Object.keys(switches).flatMap((id) => (switches[id] ? installedPlugin(id, folder) : []));
  const amongSkills = namesIn(join(folder, "skills"))
    .map((name) => ({ id: `${name}@skills-dir`, root: join(folder, "skills", name) }))
    .filter(({ root }) => manifestOf(root).name !== undefined);
  const named = optionUses([...place.leadingArgs, ...place.args], "--plugin-dir")
    .map(({ value }) => resolve(place.cwd, value))
    .map((root) => ({ id: `${manifestOf(root).name}@inline`, root }));
  return [...installed, ...amongSkills, ...named].filter(({ id }) =>
    [switches, ...ofProject].every((layer) => layer[id] !== false),
  );
}

function installedPlugin(id: string, folder: string): Plugin[] {
  const copies = [tableAt(jsonIn(join(folder, "plugins/installed_plugins.json")), "plugins")[id]].flat();
  const copy = copies.find((each) => textAt(each, "scope") === "user") ?? copies[0];
  const marketplace = tableAt(jsonIn(join(folder, "plugins/known_marketplaces.json")), id.replace(/.*@/, ""));
  // A marketplace that is a folder is used in place.
  const source =
    textAt(marketplace, "source", "source") === "directory" && textAt(marketplace, "installLocation");
  const inner = textAt(copy, "entryDeclarations", "relativeSource");
  const root = source && inner ? resolve(source, inner) : textAt(copy, "installPath");
  return root ? [{ id, root }] : [];
}

const manifestOf = (root: string) => jsonIn(join(root, ".claude-plugin/plugin.json"));

/** Each as an ordinary entry, under the name from which Claude Code makes its tools' names. */
function serversOf({ id, root }: Plugin, place: AgentPlace): AgentServer[] {
  const manifest = manifestOf(root);
  const variables: Record<string, string> = {
    CLAUDE_PLUGIN_ROOT: root,
    CLAUDE_PLUGIN_DATA: join(claudeFolder(place), "plugins/data", id.replace(/[^\w-]/g, "-")),
  };
  const fill = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(fill);
    if (isRecord(value)) return mapValues(value, fill);
    return typeof value === "string"
      ? value.replace(/\$\{(CLAUDE_PLUGIN_\w+)\}/g, (whole, name) => variables[name] ?? whole)
      : value;
  };
  return pluginServers(root, manifest).map(([name, written]) => {
    const entry = fill(written) as Table;
    return {
      name: `plugin:${textAt(manifest, "name") ?? id.replace(/@.*/, "")}:${name}`,
      entry: entry.command ? { ...entry, env: { ...variables, ...tableAt(entry, "env") } } : entry,
    };
  });
}
