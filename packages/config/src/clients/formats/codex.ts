import { join } from "node:path";
import { isRecord, parseTemplate, type Reference, referencesIn, xdgFolder } from "@mcpyard/core";
import type { RemoteDefinition, StdioDefinition } from "../../entry/schema.js";
import { valueAt } from "../../sources/server-map.js";
import {
  type Draft,
  enabledField,
  type Format,
  same,
  scopeList,
  Untranslatable,
  type Writing,
} from "../format.js";
import { NO_VARIABLES, variableName } from "../syntax.js";

export const codex: Format = {
  title: "Codex",
  files: {
    user: (host) => [join(xdgFolder(host, "CODEX_HOME", ".codex"), "config.toml")],
    project: [".codex/config.toml"],
  },
  serverEnv: "named",
  mergesEntries: true,
  language: "toml",
  container: ["mcp_servers"],
  syntax: NO_VARIABLES,
  fields: [
    ...same("command", "args", "env", "cwd", "url"),
    { ours: "headers", theirs: "http_headers" },
    { ours: "headersHelper", theirs: "http_headers_helper" },
    {
      ours: "timeout",
      theirs: "tool_timeout_sec",
      write: (ms) => Number(ms) / 1000,
      read: (seconds) => (Number(seconds) > 0 ? Math.round(Number(seconds) * 1000) : seconds),
    },
    { ours: "includeTools", theirs: "enabled_tools" },
    { ours: "excludeTools", theirs: "disabled_tools" },
    scopeList("scopes"),
    { ours: "oauth.clientId", theirs: "oauth.client_id" },
    { ours: "oauth.callbackPort", theirs: "oauth.callback_port" },
    { ours: "oauth.resource", theirs: "oauth_resource" },
    enabledField,
  ],
  connectionKeys: ["env_vars", "bearer_token", "bearer_token_env_var", "env_http_headers"],
  keyOnlyItCanHonour: (raw) =>
    ["experimental_environment", "environment_id"].find((key) => (raw[key] ?? "local") !== "local") ??
    ((raw.auth ?? "oauth") === "oauth" ? undefined : "auth"),
  startTimeoutMs: (raw) =>
    Number(raw.startup_timeout_sec) * 1000 || Number(raw.startup_timeout_ms) || undefined,
  startupWaitKey: "mcp_optional_startup_grace_ms",
  write: (definition, writing) =>
    definition.type === "stdio" ? forwardEnv(definition, writing) : forwardHeaders(definition, writing),
  read({ env_vars: names, bearer_token_env_var: token, env_http_headers: headers, ...draft }, lose) {
    const reference = (name: unknown) => `\${${name}}`;
    if (draft.url === undefined) {
      const forwarded = (Array.isArray(names) ? names : []).flatMap((item) => {
        if (typeof item === "string") return [[item, reference(item)]];
        lose("env_vars", "only plain names are read");
        return [];
      });
      return { ...draft, env: { ...Object.fromEntries(forwarded), ...(draft.env as Draft) } };
    }
    const sent = Object.entries(isRecord(headers) ? headers : {}).map(([key, name]) => [
      key,
      reference(name),
    ]);
    if (token !== undefined) sent.push(["Authorization", `Bearer ${reference(token)}`]);
    return { type: "http", ...draft, headers: { ...(draft.headers as Draft), ...Object.fromEntries(sent) } };
  },
  legalName: (name) => name.replace(/[^\w-]+/g, "-"),
};

function forwardEnv({ type, env, ...rest }: StdioDefinition, { require, isSet }: Writing): Draft {
  const [literal, forwarded] = splitByVariables(env, isSet);
  const odd = forwarded.find(([name]) => !/^[A-Za-z_]\w*$/.test(name));
  if (odd)
    throw new Untranslatable(
      `env.${odd[0]}`,
      "Codex forwards a variable by name, and no shell can set this one",
    );
  for (const [name, value] of forwarded)
    if (soleVariable(value) !== name) require(`env.${name}`, name, value);
  const names = forwarded.map(([name]) => name);
  return { ...rest, env: literal, own: names.length > 0 ? { env_vars: names } : {} };
}

function forwardHeaders({ type, headers, ...rest }: RemoteDefinition, { require, isSet }: Writing): Draft {
  if (type === "sse") throw new Untranslatable("type", "Codex does not speak SSE");
  if (valueAt(rest, ["oauth", "resource"]) === false)
    throw new Untranslatable("oauth.resource", "Codex cannot leave this parameter out");
  const [literal, forwarded] = splitByVariables(headers, isSet);
  const own: Draft = {};
  for (const [header, value] of forwarded) {
    const token = /^authorization$/i.test(header) ? /^Bearer (.+)$/s.exec(value)?.[1] : undefined;
    let name = soleVariable(token ?? value);
    if (!name) {
      const used = referencesIn(parseTemplate(value)).map((reference) => reference.name);
      name = variableName(...used, header);
      require(`headers.${header}`, name, token ?? value);
    }
    if (token) own.bearer_token_env_var = name;
    else own.env_http_headers = { ...(own.env_http_headers as Draft), [header]: name };
  }
  return { ...rest, headers: literal, own };
}

/** The values that can be written out, and those that depend on the environment. */
function splitByVariables(
  values: Record<string, string>,
  isSet: Writing["isSet"],
): [Record<string, string>, [string, string][]] {
  const needsEnvironment = ({ kind, name, fallback }: Reference) =>
    kind === "env" && name !== "CLAUDE_PROJECT_DIR" && (!fallback?.length || isSet(name));
  const isVariable = ([, value]: [string, string]) => {
    const references = referencesIn(parseTemplate(value));
    return (
      references.some(needsEnvironment) &&
      references.every(({ kind }) => kind === "env" || kind === "builtin")
    );
  };
  const pairs = Object.entries(values);
  return [Object.fromEntries(pairs.filter((pair) => !isVariable(pair))), pairs.filter(isVariable)];
}

function soleVariable(value: string): string | undefined {
  return /^\$\{(?:env:)?(\w+)\}$/.exec(value)?.[1];
}
