import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { type ConfigOptions, projectsWithEntry, readClaudeServers } from "@mcpyard/config";
import { didYouMean, type Host, isInside, realTarget, shellQuote, spellOption } from "@mcpyard/core";
import type { ServerList } from "@mcpyard/trust";
import type { Finding } from "../report.js";

/** Servers that someone may expect here, and that have no entry at all. */
export function checkMissing(
  list: ServerList,
  names: readonly string[] = [],
  options: ConfigOptions & Host,
): Finding[] {
  const known = list.statuses.map(({ entry }) => entry.name);
  const unknown = names.filter((name) => !known.includes(name));
  return [
    ...(options.strictMcpConfig ? [] : unreadFiles(list, options)),
    ...unknown.map((name) => ({
      server: name,
      severity: "error" as const,
      ...explain(name, known, options),
    })),
  ];
}

/** A project's one file is `.mcp.json` at its root. */
function unreadFiles({ project: { root }, files }: ServerList, { cwd, app }: Host): Finding[] {
  const candidates = [join(root, "mcp.json")];
  for (let folder = realTarget(cwd); folder !== root && isInside(root, folder); folder = dirname(folder))
    candidates.push(join(folder, ".mcp.json"));
  return candidates
    .filter((path) => existsSync(path) && !files.some((file) => file.path === path))
    .map((source) => ({
      kind: "file-not-read",
      severity: "warning",
      source,
      message: "is not read: a project's servers are in .mcp.json at its root",
      fix: `Move its entries to ${join(root, ".mcp.json")}, or pass it to ${spellOption(app, "mcpConfig")}.`,
    }));
}

function explain(
  name: string,
  known: string[],
  options: ConfigOptions & Host,
): Pick<Finding, "kind" | "message" | "fix"> {
  const { app } = options;
  const unknown = (message: string, fix: string) => ({ kind: "server-unknown" as const, message, fix });
  if (options.strictMcpConfig)
    return unknown(
      `is in no file given to ${spellOption(app, "mcpConfig")}`,
      `Leave out ${spellOption(app, "strictMcpConfig")} to read the others.`,
    );
  const [folder] = projectsWithEntry(name, options);
  if (folder) {
    return {
      kind: "other-project",
      message: `is in the local scope of another project, ${folder}`,
      fix: `Work in ${shellQuote(folder)}, or add it with ${spellOption(app, "scope", "user")} to have it everywhere.`,
    };
  }
  if (readClaudeServers(options).entries.some(({ entry }) => entry.name === name))
    return unknown(
      "is one of Claude's servers, and those are not synced",
      `Turn that on, with ${spellOption(app, "syncFromClaude")}.`,
    );
  const fix = app.command
    ? `Add it with ${app.command} add, or take it from another client with ${app.command} import.`
    : "Add it, or import it from another client.";
  return unknown("is in none of the files that were read", didYouMean(name, known) ?? fix);
}
