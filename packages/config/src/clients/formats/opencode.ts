import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { type Host, isRecord, xdgFolder } from "@mcpyard/core";
import { valueAt } from "../../sources/server-map.js";
import { put, take } from "../draft.js";
import { enabledField, type FileContext, type Format, same } from "../format.js";
import { opencodeDenials } from "./opencode-rules.js";

const NAMES = ["opencode.json", "opencode.jsonc"];
const PROJECT_FILES = [...NAMES, ...NAMES.map((name) => `.opencode/${name}`)];

/** The keys of `oauth` that opencode 2 spells otherwise. */
const SECOND_VERSION = {
  clientId: "client_id",
  clientSecret: "client_secret",
  callbackPort: "callback_port",
  redirectUri: "redirect_uri",
};

const folderOf = (host: Host) => join(xdgFolder(host, "XDG_CONFIG_HOME", ".config"), "opencode");

/** It reads them all, and an earlier one here wins. */
function userFiles(host: Host): string[] {
  const named = host.env.OPENCODE_CONFIG ? [resolve(host.cwd, host.env.OPENCODE_CONFIG)] : [];
  const inFolder = (name: string) => join(folderOf(host), name);
  const commented = [inFolder("opencode.jsonc")].filter(existsSync);
  return [...new Set([...named, ...commented, inFolder("opencode.json"), inFolder("config.json")])];
}

/** All that is merged with an entry's file at its level, the winner last. */
function layersOf({ root, file, scope, host, read }: FileContext): unknown[] {
  const files = scope === "user" ? userFiles(host) : [];
  return files.includes(file) ? files.toReversed().map(read) : [root];
}

export const opencode: Format = {
  title: "opencode",
  files: { user: userFiles, project: PROJECT_FILES },
  mergesEntries: true,
  language: "json",
  container: ["mcp"],
  syntax: {
    pattern: /\{(?:env:(?<env>[^{}]+)|file:(?<foreign>[^{}]+))\}/g,
    env: (name) => `{env:${name}}`,
  },
  fields: [
    ...same("type", "command", "args"),
    { ours: "env", theirs: "environment" },
    ...same("cwd", "url", "headers", "timeout"),
    ...same(...Object.keys(SECOND_VERSION).map((key) => `oauth.${key}`)),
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
  read(draft) {
    for (const [ours, theirs] of Object.entries(SECOND_VERSION)) {
      const value = take(draft, `oauth.${theirs}`);
      if (value !== undefined) put(draft, `oauth.${ours}`, value);
    }
    return isRecord(draft.timeout) ? { ...draft, timeout: draft.timeout.execution } : draft;
  },
  dialect(written, _, container) {
    if (container.length === 1) return written;
    const entry = { ...written };
    for (const [first, second] of Object.entries(SECOND_VERSION)) {
      const value = take(entry, `oauth.${first}`);
      if (value !== undefined) put(entry, `oauth.${second}`, value);
    }
    const { timeout } = entry;
    return typeof timeout === "number"
      ? { ...entry, timeout: { catalog: timeout, execution: timeout } }
      : entry;
  },
  startTimeoutMs: ({ timeout }) => Number(valueAt(timeout, ["startup"])) || undefined,
  isSwitchedOff: (name, context) =>
    layersOf(context)
      .map((root) => valueAt(root, ["mcp", name, "enabled"]))
      .findLast((enabled) => enabled !== undefined) === false,
  denials: (name, context) => opencodeDenials(name, layersOf(context), folderOf(context.host)),
  projectDenials: (name, { root }, { read }) =>
    opencodeDenials(
      name,
      PROJECT_FILES.map((file) => read(join(root, file))),
      join(root, ".opencode"),
    ),
};
