import { join } from "node:path";
import { entryJson } from "@mcpyard/config";
import { type Host, shellQuote, statOf, yardPaths } from "@mcpyard/core";
import { literalSecrets } from "@mcpyard/core/secrets";
import type { ServerList } from "@mcpyard/trust";
import type { Finding, Severity } from "../report.js";

const OTHERS_WRITE = 0o002;
const GROUP_OR_OTHERS = 0o077;

/** Files that decide what runs, or hold secrets, and that other users can reach. */
export function checkModes(list: ServerList, host: Host): Finding[] {
  // Windows has access lists instead, and reports the same mode for every file.
  if (process.platform === "win32") return [];
  const { configDir, configFile, stateDir } = yardPaths(host);
  const holdsSecret = (path: string) =>
    list.statuses.some(
      ({ entry }) => entry.source === path && !entry.problem && literalSecrets(entryJson(entry)).length > 0,
    );
  // Anyone may change `.mcp.json`: the approval is what guards it.
  const trusted = list.files.filter(({ scope }) => scope !== "project").map(({ path }) => path);
  const credentials = join(stateDir, "credentials.json");

  return [...new Set([configDir, ...trusted, stateDir, ...list.stateFiles, credentials])].flatMap((path) => {
    const stats = fileOrFolder(path);
    if (!stats || !(stats.mode & GROUP_OR_OTHERS)) return [];
    const finding = (severity: Severity, risk: string): Finding => ({
      kind: "file-mode",
      severity,
      source: path,
      message: `has mode ${(stats.mode & 0o777).toString(8)}, so ${risk}`,
      fix: `chmod ${stats.isDirectory() ? 700 : 600} ${shellQuote(path)}`,
    });
    if (stats.mode & OTHERS_WRITE) return finding("error", "any user can change what runs as you");
    if (path === credentials) return finding("error", "your tokens are not private");
    if (holdsSecret(path)) return finding("warning", "the secrets in it are not private");
    const isOurs = path === configFile || path === stateDir || list.stateFiles.includes(path);
    return isOurs ? finding("warning", "it is not private") : [];
  });
}

function fileOrFolder(path: string) {
  const stats = statOf(path);
  return stats?.isFile() || stats?.isDirectory() ? stats : undefined;
}
