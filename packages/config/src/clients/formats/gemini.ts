import { readdirSync } from "node:fs";
import { join } from "node:path";
import { type Host, isRecord, quietly, xdgFolder } from "@mcpyard/core";
import { valueAt } from "../../sources/server-map.js";
import { type Denials, denialsOf, patternsAfter } from "../denials.js";
import { type FileContext, type Format, same, scopeList } from "../format.js";

const folderOf = (host: Host) => join(xdgFolder(host, "GEMINI_CLI_HOME", ""), ".gemini");

/** What makes a policy rule apply to some calls only. */
const CONDITIONS = ["argsPattern", "modes", "toolAnnotations", "subagent", "interactive"];

export const gemini: Format = {
  title: "Gemini CLI",
  files: { user: (host) => [join(folderOf(host), "settings.json")], project: [".gemini/settings.json"] },
  serverEnv: "no-secrets",
  language: "json",
  container: ["mcpServers"],
  syntax: {
    pattern: /\$(?:(?<bare>[A-Za-z_]\w*)|\{(?<env>[A-Za-z_]\w*)(?::-(?<fallback>[^{}]*))?\})/g,
    env: (name) => `\${${name}}`,
    defaults: true,
    leavesUnset: true,
  },
  fields: [
    ...same("type", "command", "args", "env", "cwd", "url", "httpUrl", "headers", "timeout"),
    {
      ours: "includeTools",
      // It reads `name(anything)` as that tool.
      read: (tools) => (Array.isArray(tools) ? tools.map((tool) => `${tool}`.replace(/\(.*/s, "")) : tools),
    },
    ...same("excludeTools"),
    ...same("oauth.enabled", "oauth.clientId", "oauth.clientSecret", "oauth.redirectUri"),
    scopeList("oauth.scopes"),
  ],
  write({ type, ...rest }) {
    // With `url` alone it tries HTTP and then SSE, as we do. Every version knows `httpUrl`.
    if (!("url" in rest) || rest.typeInferred) return rest;
    return type === "http" ? { ...rest, url: undefined, httpUrl: rest.url } : { ...rest, type };
  },
  // `httpUrl` wins over both.
  read: ({ url, type, ...draft }) => ("httpUrl" in draft ? draft : { ...draft, url, type }),
  keyOnlyItCanHonour: ({ authProviderType = "dynamic_discovery" }) =>
    authProviderType === "dynamic_discovery" ? undefined : "authProviderType",
  isSwitchedOff(name, { root, host, read }) {
    const id = (server: unknown) => `${server}`.trim().toLowerCase();
    const [allowed, excluded] = ["allowed", "excluded"].map((key) =>
      [valueAt(root, ["mcp", key]) ?? []].flat().map(id),
    ) as [string[], string[]];
    const switches = read(join(folderOf(host), "mcp-server-enablement.json"));
    return (
      (allowed.length > 0 && !allowed.includes(id(name))) ||
      excluded.includes(id(name)) ||
      valueAt(switches, [id(name), "enabled"]) === false
    );
  },
  denials: policyDenials,
  // Its policy rules split a tool's full name at the first underscore.
  legalName: (name) => name.replaceAll("_", "-"),
};

/** The user's `policies/*.toml`, where the highest priority wins. */
function policyDenials(server: string, { host, scope, read }: FileContext): Denials {
  const folder = join(folderOf(host), "policies");
  const files = scope === "user" ? (quietly(() => readdirSync(folder)) ?? []) : [];
  const rules = files
    .filter((file) => file.endsWith(".toml"))
    .flatMap((file) => valueAt(read(join(folder, file)), ["rule"]) ?? [])
    .filter(isRecord)
    .toSorted((a, b) => Number(a.priority ?? 0) - Number(b.priority ?? 0))
    .flatMap((rule) => {
      const { mcpName, toolName = "*", decision } = rule;
      const isDenied = decision === "deny";
      if (isDenied && CONDITIONS.some((key) => key in rule)) return [];
      const names = [toolName].flat().map(String);
      const tools =
        mcpName === undefined
          ? names.flatMap((name) => patternsAfter(`mcp_${server}_`, name))
          : names.filter(() => mcpName === server || mcpName === "*");
      return tools.filter(Boolean).map((tool) => ({ tool, isDenied }));
    });
  return denialsOf(rules);
}
