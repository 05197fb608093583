import { join } from "node:path";
import { BUILTINS } from "@mcpyard/core";
import { applicationSettingsFolder } from "../../sources/claude.js";
import { type Format, same, scopeList, withoutType } from "../format.js";
import { editorSyntax } from "../syntax.js";

export const vscode: Format = {
  title: "VS Code",
  files: {
    user: (host) => [join(applicationSettingsFolder(host), "Code/User/mcp.json")],
    project: [".vscode/mcp.json"],
  },
  isDesktop: true,
  language: "json",
  container: ["servers"],
  syntax: editorSyntax(BUILTINS),
  fields: same("type", "command", "args", "env", "envFile", "cwd", "url", "headers", "oauth.clientId"),
  write: (definition) => ({ ...definition }),
  read({ sandboxEnabled, ...draft }, lose) {
    if (!sandboxEnabled) return draft;
    lose("sandboxEnabled", "only VS Code applies this sandbox, so the server is switched off here");
    return { ...draft, disabled: true };
  },
  keyOnlyItCanHonour: (raw) => ["sandboxEnabled", "dev"].find((key) => raw[key]),
};

export const cursor: Format = {
  title: "Cursor",
  files: { user: ({ home }) => [join(home, ".cursor/mcp.json")], project: [".cursor/mcp.json"] },
  isDesktop: true,
  language: "json",
  container: ["mcpServers"],
  syntax: editorSyntax(BUILTINS),
  fields: [
    ...same("command", "args", "env", "envFile", "url", "headers"),
    { ours: "oauth.clientId", theirs: "auth.CLIENT_ID" },
    { ours: "oauth.clientSecret", theirs: "auth.CLIENT_SECRET" },
    scopeList("auth.scopes"),
  ],
  write: withoutType,
};
