import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { type Host, xdgFolder } from "@mcpyard/core";
import { put, take } from "../draft.js";
import { type Format, same, withoutType } from "../format.js";
import { editorSyntax } from "../syntax.js";

// Windsurf is now Devin Desktop, whose newer agent has files and spellings of its own.

const DEVIN_OAUTH = {
  oauthClientId: "clientId",
  oauthClientSecret: "clientSecret",
  oauthScopes: "scopes",
  oauthResource: "resource",
};

function devinFolder(host: Host): string {
  const isWindows = process.platform === "win32";
  const settings = isWindows
    ? xdgFolder(host, "APPDATA", "AppData/Roaming")
    : xdgFolder(host, "XDG_CONFIG_HOME", ".config");
  return join(settings, "devin");
}

const hasDevin = (host: Host) => existsSync(devinFolder(host));
const isDevins = (file: string) => /^\.?devin$/.test(basename(dirname(file)));

export const windsurf: Format = {
  title: "Windsurf",
  files: {
    user: (host) =>
      [...(hasDevin(host) ? [devinFolder(host)] : []), join(host.home, ".codeium/windsurf")].map((folder) =>
        join(folder, "mcp_config.json"),
      ),
    project: [".devin/mcp_config.json", ".devin/mcp_config.local.json"],
    readsProject: hasDevin,
  },
  isDesktop: true,
  hasNoProject: true,
  language: "json",
  container: ["mcpServers"],
  syntax: editorSyntax([]),
  fields: [
    ...same("command", "args", "env"),
    { ours: "url", theirs: "serverUrl" },
    ...same("headers", "disabled"),
    { ours: "excludeTools", theirs: "disabledTools" },
  ],
  connectionKeys: Object.keys(DEVIN_OAUTH),
  write: withoutType,
  read(draft) {
    for (const [theirs, ours] of Object.entries(DEVIN_OAUTH)) {
      const value = take(draft, theirs);
      if (value !== undefined) put(draft, `oauth.${ours}`, value);
    }
    return draft;
  },
  dialect(entry, file) {
    const { serverUrl, ...rest } = entry;
    return serverUrl && isDevins(file) ? { url: serverUrl, ...rest } : entry;
  },
  ignoresFilters: isDevins,
};
