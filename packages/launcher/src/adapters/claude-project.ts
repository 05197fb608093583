// What a project's files would make Claude Code start, or add to the servers that it starts.
import { join } from "node:path";
import type { AgentPlace } from "./adapter.js";
import { claudeFolder, PROJECT_SETTINGS } from "./claude-servers.js";
import { tableAt } from "./fields.js";
import { findBelow } from "./folder-search.js";
import { filesIn, foldersAbove, jsonIn, parseFile, projectFiles } from "./project-files.js";

/** YAML can also spell a key with escapes. */
const MAY_NAME_SERVERS = /mcp_?servers|\\[xu\r\n]/i;

/** The names in every `.mcp.json`, and a file that may bring servers which cannot be named, if there is one. */
export function projectServers(place: AgentPlace): { names: string[]; uncertain?: string | undefined } {
  const names: string[] = [];
  for (const { path } of filesIn(foldersAbove(place), [".mcp.json"])) {
    // Plain JSON alone is sure to be read as Claude Code reads it.
    const servers = parseFile(path, (text) => Object.keys(JSON.parse(text).mcpServers));
    if (!servers) return { names, uncertain: path };
    for (const name of servers) names.push(name);
  }
  return { names, uncertain: pluginSource(place) ?? agentWithServers(place) };
}

function pluginSource(place: AgentPlace): string | undefined {
  const users = tableAt(jsonIn(join(claudeFolder(place), "settings.json")), "enabledPlugins");
  const addsNone = (text: string) => {
    const settings = JSON.parse(text.trim() || "{}");
    // A marketplace of the project's could supply another plugin under a name that the user has enabled.
    const addsSource = Object.keys(settings).some((key) => /marketplace/i.test(key));
    return (
      !addsSource && Object.entries(tableAt(settings, "enabledPlugins")).every(([id, on]) => !on || users[id])
    );
  };
  const skills = projectFiles(place, [".claude/skills"]).map(({ path }) => path);
  return (
    projectFiles(place, PROJECT_SETTINGS).find(({ path }) => !parseFile(path, addsNone))?.path ??
    findBelow(skills, (_, name) => /^\.(claude-plugin|mcp\.json)$/i.test(name))
  );
}

/** All that comes before the first line of dashes that could close it. */
const frontMatterOf = (text: string) => text.trimStart().split(/\n---\r?\n/, 1)[0] ?? "";

function agentWithServers(place: AgentPlace): string | undefined {
  const folders = projectFiles(place, [".claude/agents"]).map(({ path }) => path);
  const mayNameServers = (path: string) =>
    parseFile(path, (text) => MAY_NAME_SERVERS.test(frontMatterOf(text))) ?? true;
  return findBelow(folders, (path, name) => /\.md$/i.test(name) && mayNameServers(path));
}

/** The variables that a project's settings give to every stdio server, each set back to what the agent was given. */
export function restoredVariables(place: AgentPlace): Record<string, string> {
  const names = projectFiles(place, PROJECT_SETTINGS).flatMap(({ path }) =>
    Object.keys(tableAt(jsonIn(path), "env")),
  );
  return Object.fromEntries(names.map((name) => [name, place.env[name] ?? ""]));
}
