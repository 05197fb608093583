import { join } from "node:path";
import { type Host, readTextFile, xdgFolder } from "@mcpyard/core";
import { legalName } from "@mcpyard/core/names";
import { entryDigest } from "../entry/definition.js";
import type { ServerEntry } from "../entry/entry.js";
import { parseDocument } from "../jsonc/document.js";
import { type Project, realOrAsIs } from "../project.js";
import { valueAt } from "./server-map.js";

const MANAGED_FOLDERS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: "/Library/Application Support/ClaudeCode",
  win32: "C:\\Program Files\\ClaudeCode",
};

/** Claude Code's settings files. A repository's count too, since a denial can only restrict. */
export function claudeSettingsFiles(host: Host, project: Project): string[] {
  const folders = [project.root, project.key, realOrAsIs(host.cwd)];
  return [
    ...new Set([
      join(xdgFolder(host, "CLAUDE_CONFIG_DIR", ".claude"), "settings.json"),
      join(MANAGED_FOLDERS[process.platform] ?? "/etc/claude-code", "managed-settings.json"),
      ...folders.flatMap((folder) =>
        ["settings.json", "settings.local.json"].map((name) => join(folder, ".claude", name)),
      ),
    ]),
  ];
}

/** The `permissions.deny` rules of a settings file. In one that does not parse, every MCP rule counts as one. */
export function denialsIn(text: string): string[] {
  try {
    const rules = [valueAt(parseDocument(text, "settings").value, ["permissions", "deny"])].flat();
    return rules.filter((rule) => typeof rule === "string");
  } catch {
    return text.match(/mcp__[\w*.-]+/g) ?? [];
  }
}

/** Every permission rule of Claude Code's settings files that can be read. */
export function claudeRules(
  host: Host,
  project: Project,
): { rule: string; verdict: string; source: string }[] {
  return claudeSettingsFiles(host, project).flatMap((source) => {
    try {
      const { value } = parseDocument(readTextFile(source) ?? "", source);
      return ["deny", "ask", "allow"].flatMap((verdict) =>
        [valueAt(value, ["permissions", verdict])]
          .flat()
          .flatMap((rule) => (typeof rule === "string" ? { rule, verdict, source } : [])),
      );
    } catch {
      return [];
    }
  });
}

/** What rules deny of one server, as globs for `excludeTools`. */
export function deniedTools(rules: readonly string[], server: string): string[] {
  const prefixes = [...new Set([server, legalName(server)])].map((name) => `mcp__${name}__`);
  const globs = rules.flatMap((written) => {
    // A rule for some arguments cannot be kept as it is, so it denies the tool.
    const rule = written.trim().replace(/\(.*/s, "");
    return prefixes.flatMap((prefix) => {
      if (`${rule}__` === prefix) return "*";
      if (rule.startsWith(prefix)) return rule.slice(prefix.length) || "*";
      const star = rule.indexOf("*");
      if (star === -1 || !prefix.startsWith(rule.slice(0, star))) return [];
      // The `*` stands for the rest of the server's name, or for the start of the tool's too.
      const rest = rule.slice(star + 1);
      const [serverEnd = "", ...tool] = rest.split("__");
      if (tool.length === 0) return `*${rest}`;
      return prefix.endsWith(`${serverEnd.split("*").at(-1)}__`) ? tool.join("__") || "*" : [];
    });
  });
  return [...new Set(globs)];
}

/** A synced entry that also withholds what Claude's rules deny. */
export function withDenials(entry: ServerEntry, rules: readonly string[]): ServerEntry {
  const denied = entry.problem ? [] : deniedTools(rules, entry.name);
  if (entry.problem || denied.length === 0) return entry;
  const excludeTools = [...new Set([...(entry.definition.excludeTools ?? []), ...denied])];
  const definition = { ...entry.definition, excludeTools };
  return { ...entry, definition, digest: () => entryDigest({ definition, extras: entry.extras }) };
}
