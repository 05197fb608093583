import { join } from "node:path";
import { valueAt } from "../../sources/server-map.js";
import { type Format, same, scopeList } from "../format.js";

export const gemini: Format = {
  title: "Gemini CLI",
  files: { user: ({ home }) => [join(home, ".gemini/settings.json")], project: [".gemini/settings.json"] },
  serverEnv: "no-secrets",
  language: "json",
  container: ["mcpServers"],
  syntax: {
    pattern: /\$(?:(?<bare>[A-Za-z_]\w*)|\{(?<env>[A-Za-z_]\w*)(?::-(?<fallback>[^{}]*))?\})/g,
    env: (name) => `\${${name}}`,
  },
  fields: [
    ...same("command", "args", "env", "cwd", "url", "httpUrl", "headers", "timeout"),
    ...same("includeTools", "excludeTools"),
    ...same("oauth.enabled", "oauth.clientId", "oauth.clientSecret", "oauth.redirectUri"),
    scopeList("oauth.scopes"),
  ],
  write(definition) {
    const { type, url, ...rest } = { url: undefined, ...definition };
    return { ...rest, [type === "http" ? "httpUrl" : "url"]: url };
  },
  read({ url, ...draft }) {
    // `httpUrl` wins when both are there, and `url` alone means SSE.
    return url === undefined || "httpUrl" in draft ? draft : { type: "sse", ...draft, url };
  },
  isSwitchedOff(root, name) {
    const [allowed, excluded] = ["allowed", "excluded"].map((key) => valueAt(root, ["mcp", key]));
    const isLeftOut = Array.isArray(allowed) && allowed.length > 0 && !allowed.includes(name);
    return isLeftOut || (Array.isArray(excluded) && excluded.includes(name));
  },
  // Its policy rules split a tool's full name at the first underscore.
  legalName: (name) => name.replaceAll("_", "-"),
};
