import { join, resolve } from "node:path";
import { xdgFolder } from "@mcpyard/core";
import { enabledField, type Format, same } from "../format.js";

const NAMES = ["opencode.json", "opencode.jsonc"];

export const opencode: Format = {
  title: "opencode",
  files: {
    user: (host) =>
      host.env.OPENCODE_CONFIG
        ? [resolve(host.cwd, host.env.OPENCODE_CONFIG)]
        : NAMES.map((name) => join(xdgFolder(host, "XDG_CONFIG_HOME", ".config"), "opencode", name)),
    project: NAMES,
  },
  language: "json",
  container: ["mcp"],
  syntax: {
    pattern: /\{(?:env:(?<env>[^{}]+)|file:(?<foreign>[^{}]+))\}/g,
    env: (name) => `{env:${name}}`,
  },
  fields: [
    ...same("type", "command", "args"),
    { ours: "env", theirs: "environment" },
    ...same("cwd", "url", "headers", "oauth.clientId", "oauth.clientSecret"),
    { ours: "oauth.scopes", theirs: "oauth.scope" },
    enabledField,
  ],
  write(definition) {
    if (definition.type === "stdio") return { ...definition, type: "local" };
    const { enabled, ...oauth } = definition.oauth ?? {};
    return enabled === false
      ? { ...definition, type: "remote", oauth: undefined, own: { oauth: false } }
      : { ...definition, type: "remote", oauth };
  },
  reshape: ({ args = [], ...entry }) =>
    entry.command ? { ...entry, command: [entry.command, ...(args as string[])] } : entry,
  read({ timeout, ...draft }, lose) {
    if (timeout !== undefined) lose("timeout", "opencode's is for listing tools, and ours for a call");
    return draft;
  },
};
