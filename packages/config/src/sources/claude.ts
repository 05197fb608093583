import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Host, isInside, isRecord, realTarget, xdgFolder, YardError } from "@mcpyard/core";
import type { ServerEntry } from "../entry/entry.js";
import type { JsonDocument } from "../jsonc/document.js";
import { folderOfKey, type Project, realOrAsIs } from "../project.js";
import { type Layer, readMap, valueAt } from "./server-map.js";
import { projectKeys } from "./user-config.js";

/** Where Claude Code keeps its user and local servers. */
export function claudeCodeFile(host: Host): string {
  return join(xdgFolder(host, "CLAUDE_CONFIG_DIR", ""), ".claude.json");
}

/** The folder where desktop applications keep their settings on this OS. */
export function applicationSettingsFolder(host: Host): string {
  if (process.platform === "darwin") return join(host.home, "Library/Application Support");
  if (process.platform === "win32") return xdgFolder(host, "APPDATA", "AppData/Roaming");
  return xdgFolder(host, "XDG_CONFIG_HOME", ".config");
}

/** The path of Claude Desktop's config on this system. */
export function claudeDesktopFile(host: Host): string {
  const file = "Claude/claude_desktop_config.json";
  if (process.platform === "win32") {
    // Windows gives the packaged application a private copy of the settings folder, which it reads first.
    const local = xdgFolder(host, "LOCALAPPDATA", "AppData/Local");
    const packaged = join(local, "Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming", file);
    if (existsSync(packaged)) return packaged;
  }
  return join(applicationSettingsFolder(host), file);
}

/** Synced servers run unasked, so they must not come from a file that a repository could hold. */
export function assertNotCheckedIn(file: string, project: Project, host: Host): void {
  if (file === join(host.home, ".claude.json") || !project.isRepository) return;
  if (!isInside(project.root, realTarget(file)) || isInside(project.root, realOrAsIs(host.home))) return;
  throw new YardError("SYNC_FROM_REPOSITORY", `${file}: lies inside this repository, so it is not synced`);
}

/** Claude Code's local entries for this project, then its user entries. */
export function readClaudeCode(document: JsonDocument, project: Project, host: Host): Layer {
  const keys = projectKeys(document, [project.root, project.key, realOrAsIs(host.cwd)], host);
  const containers = [...keys.map((key) => ["projects", key, "mcpServers"]), ["mcpServers"]];
  const layers = containers.map((path) => readMap(document, path, "claude"));
  const switchedOff = new Set(keys.flatMap((key) => switchedOffUnder(document, key)));
  return {
    entries: layers
      .flatMap((layer) => layer.entries)
      .map((entry) =>
        switchedOff.has(entry.name) && !entry.problem ? { ...entry, switchedOff: true } : entry,
      ),
    problems: layers.flatMap((layer) => layer.problems),
  };
}

/** Whether a synced entry is one of Claude Code's local ones. */
export function isClaudeLocal(entry: ServerEntry): boolean {
  return entry.scope === "claude" && entry.path[0] === "projects";
}

/** Whether a synced entry is Claude Desktop's, which has no working folder. */
export function isClaudeDesktop(entry: ServerEntry): boolean {
  return entry.scope === "claude" && entry.source.endsWith("claude_desktop_config.json");
}

/** Every server that is switched off in Claude Code, with the folder where it is. */
export function claudeSwitches(document: JsonDocument, host: Host): { folder: string; name: string }[] {
  const projects = valueAt(document.value, ["projects"]);
  return Object.keys(isRecord(projects) ? projects : {}).flatMap((key) =>
    switchedOffUnder(document, key).map((name) => ({ folder: folderOfKey(key, host.home) ?? key, name })),
  );
}

function switchedOffUnder(document: JsonDocument, key: string): string[] {
  const names = valueAt(document.value, ["projects", key, "disabledMcpServers"]);
  return Array.isArray(names) ? names.filter((name) => typeof name === "string") : [];
}
