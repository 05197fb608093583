import { isRecord, ownValue } from "@mcpyard/core";
import { claudeDesktopFile } from "../../sources/claude.js";
import { isEmpty } from "../draft.js";
import { type Draft, type Format, same, withoutType } from "../format.js";
import { NO_VARIABLES } from "../syntax.js";

export const claudeDesktop: Format = {
  title: "Claude Desktop",
  files: { user: (host) => [claudeDesktopFile(host)], project: [] },
  isDesktop: true,
  hasNoProject: true,
  language: "json",
  container: ["mcpServers"],
  syntax: NO_VARIABLES,
  fields: same("command", "args", "env", "type", "url", "headers"),
  write(definition, { lose }) {
    if (definition.type === "stdio") return withoutType(definition);
    lose("type", "Claude Desktop's file holds only stdio servers, so it runs the npm package mcp-remote");
    return definition.typeInferred ? withoutType(definition) : { ...definition };
  },
  reshape: (entry) => (entry.url ? throughMcpRemote(entry) : entry),
  read: (draft) => withoutMcpRemote(draft) ?? draft,
};

/** Header values travel in `env`, where mcp-remote looks them up, so that none is in its arguments. */
function throughMcpRemote({ type, url, headers = {} }: Draft): Draft {
  const args = ["-y", "mcp-remote", url];
  const env: Draft = {};
  if (type) args.push("--transport", `${type}-only`);
  if (/^http:/i.test(`${url}`)) args.push("--allow-http");
  for (const [index, [name, value]] of Object.entries(headers as Draft).entries()) {
    args.push("--header", `${name}:\${MCP_HEADER_${index + 1}}`);
    env[`MCP_HEADER_${index + 1}`] = value;
  }
  return { command: "npx", args, ...(isEmpty(env) ? {} : { env }) };
}

/** The remote entry behind an mcp-remote command line, if nothing in it would be lost. */
function withoutMcpRemote({ command, args, env = {}, ...rest }: Draft): Draft | undefined {
  if (command !== "npx" || !Array.isArray(args) || !isRecord(env)) return undefined;
  const [program, url, ...flags] = args.slice(/^(-y|--yes)$/.test(`${args[0]}`) ? 1 : 0).map(String);
  if (!/^mcp-remote(@[\w.-]+)?$/.test(program ?? "") || !/^https?:/i.test(url ?? "")) return undefined;
  const remote: Draft = { ...rest, type: undefined, url };
  const headers = new Map<string, string>();
  const unused = new Set(Object.keys(env));
  const fillIn = (_: string, name: string) =>
    unused.delete(name) ? `${ownValue(env, name)}` : `\${${name}}`;
  for (let flag = flags.shift(); flag !== undefined; flag = flags.shift()) {
    if (flag === "--allow-http") continue;
    const value = flags.shift() ?? "";
    const [, name, text = ""] = /^([\w-]+): *(.*)$/s.exec(value) ?? [];
    if (flag === "--header" && name) headers.set(name, text.replace(/\$\$\{(\w+)\}/g, fillIn));
    else if (flag !== "--transport" || !/^(http|sse)-(only|first)$/.test(value)) return undefined;
    else if (value.endsWith("-only")) remote.type = value.split("-")[0];
  }
  return unused.size > 0 ? undefined : { ...remote, headers: Object.fromEntries(headers) };
}
