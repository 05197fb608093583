import { quietly, readTextFile } from "@mcpyard/core";
import { readClaudeServers } from "../../claude-copy.js";
import { findProject } from "../../project.js";
import { claudeCodeFile } from "../../sources/claude.js";
import { claudeSettingsFiles, denialsIn, deniedTools } from "../../sources/claude-denials.js";
import { valueAt } from "../../sources/server-map.js";
import { definitionReferences } from "../../variables/references.js";
import type { Denials } from "../denials.js";
import { type FileContext, type Format, same } from "../format.js";

/** Credentials that Claude Code replaces with nothing in a URL or a header. */
const WITHHELD = /^(ANTHROPIC_(API_KEY|AUTH_TOKEN)|AWS_BEARER_TOKEN_BEDROCK|NPM_TOKEN|HTTPS_PROXY)$/;

export const claude: Format = {
  title: "Claude Code",
  files: { user: (host) => [claudeCodeFile(host)], project: [".mcp.json"] },
  hasLocalScope: true,
  isGenerated: (file) => file.endsWith(".claude.json"),
  language: "json",
  container: ["mcpServers"],
  syntax: {
    pattern: /\$\{(?<env>[A-Za-z_]\w*)(?::-(?<fallback>[^{}]*))?\}/g,
    env: (name) => `\${${name}}`,
    defaults: true,
    leavesUnset: true,
  },
  fields: [
    ...same("type", "command", "args", "env", "url", "headers", "headersHelper", "timeout", "alwaysLoad"),
    ...["clientId", "callbackPort", "scopes", "authServerMetadataUrl"].map((key) => ({
      ours: `oauth.${key}`,
      plain: true,
    })),
  ],
  write(definition, { lose }) {
    for (const { name, path } of definition.type === "stdio" ? [] : definitionReferences(definition)) {
      if (WITHHELD.test(name)) lose(path.join("."), `Claude Code never sends ${name}; use another variable`);
    }
    return { ...definition };
  },
  isSwitchedOff: (name, context) =>
    serverLists(context, "deniedMcpServers").some((item) => valueAt(item, ["serverName"]) === name),
  settingByTarget: (context) =>
    ["allowedMcpServers", "deniedMcpServers"].find((key) =>
      serverLists(context, key).some((item) => valueAt(item, ["serverName"]) === undefined),
    ),
  denials: (name, context) => denialsFrom(settingsOf(context), name),
  projectDenials(name, project, context) {
    const general = settingsOf(context);
    return denialsFrom(
      claudeSettingsFiles(context.host, project).filter((file) => !general.includes(file)),
      name,
    );
  },
  projectSwitches: (host) => readClaudeServers(host).switchedOff,
  legalName: (name) => (name === "workspace" ? "workspace-mcp" : name),
};

/** The settings files that always apply to an entry. The first two are the user's and the managed one. */
function settingsOf({ host, folder }: FileContext): string[] {
  const at = { ...host, cwd: folder ?? host.cwd };
  return claudeSettingsFiles(at, findProject(at.cwd, at.home)).slice(0, folder ? undefined : 2);
}

function serverLists(context: FileContext, key: string): unknown[] {
  return settingsOf(context).flatMap(
    (file) =>
      valueAt(
        quietly(() => context.read(file)),
        [key],
      ) ?? [],
  );
}

function denialsFrom(files: readonly string[], server: string): Denials {
  const rules = files.flatMap((file) => denialsIn(readTextFile(file) ?? ""));
  const excludeTools = deniedTools(rules, server);
  // A rule with arguments refuses only some calls.
  const always = deniedTools(
    rules.filter((rule) => !rule.includes("(")),
    server,
  );
  return {
    excludeTools,
    certain: always.length < excludeTools.length ? { excludeTools: always } : undefined,
  };
}
