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
  language: "json",
  container: ["servers"],
  syntax: editorSyntax(BUILTINS),
  fields: same("type", "command", "args", "env", "envFile", "cwd", "url", "headers"),
  write: (definition) => ({ ...definition }),
};

export const cursor: Format = {
  title: "Cursor",
  files: { user: ({ home }) => [join(home, ".cursor/mcp.json")], project: [".cursor/mcp.json"] },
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

export const windsurf: Format = {
  title: "Windsurf",
  files: { user: ({ home }) => [join(home, ".codeium/windsurf/mcp_config.json")], project: [] },
  language: "json",
  container: ["mcpServers"],
  syntax: editorSyntax([]),
  fields: [
    ...same("command", "args", "env"),
    { ours: "url", theirs: "serverUrl" },
    ...same("headers", "disabled"),
    { ours: "excludeTools", theirs: "disabledTools" },
  ],
  write: withoutType,
};
