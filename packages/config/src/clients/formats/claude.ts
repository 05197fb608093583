import { readClaudeServers } from "../../claude-copy.js";
import { claudeCodeFile } from "../../sources/claude.js";
import { definitionReferences } from "../../variables/references.js";
import { type Format, same } from "../format.js";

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
  projectSwitches: (host) => readClaudeServers(host).switchedOff,
  legalName: (name) => (name === "workspace" ? "workspace-mcp" : name),
};
