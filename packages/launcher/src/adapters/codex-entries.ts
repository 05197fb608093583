// Codex merges entries of one name and can remove no key. So an entry is replaced by switching it off, and giving
// ours as `mcp__NAME`, from which Codex makes the same tool names.
import { dirname, join, resolve } from "node:path";
import { isRecord } from "@mcpyard/core";
import type { AgentRequest, InjectedServer } from "./adapter.js";
import {
  type CodexConfig,
  type ProjectLayer,
  SERVER_SETTINGS,
  trustKeys,
  userEntries,
} from "./codex-config.js";
import { mergeTables, type Table, tableAt, textAt } from "./fields.js";
import { findBelow } from "./folder-search.js";
import { parseFile, ungatedWarning } from "./project-files.js";

/** Longer than the gateway waits for its servers' first listings. */
const STARTUP_SECONDS = 30;

/** What a dotted key can spell. */
const PLAIN_NAME = /^[\w-]+$/;

/** The keys to override, before and after the user's own overrides. */
export function serverOverrides(request: AgentRequest, config: CodexConfig) {
  const { servers, kept, switchedOff, isSealed, warn } = request;
  const users = userEntries(config);
  const ofProjects = mergeTables(...config.projects.map((layer) => tableAt(layer.config, "mcp_servers")));
  const isTaken = (name: string) => Object.hasOwn(users, name) || Object.hasOwn(ofProjects, name);
  const ours = new Map<string, Table>();
  for (const server of servers) {
    const { name } = server;
    ours.set(isTaken(name) ? `mcp__${name}` : name, codexEntry(server, settingsOf(name, config)));
  }
  const replaced = servers.map(({ name }) => name).filter(isTaken);
  const off = [...Object.keys(ofProjects), ...switchedOff, ...replaced].map((name): [string, Table] => {
    // An entry needs its kind of target even when it is off.
    const { url } = tableAt(Object.hasOwn(users, name) ? users : ofProjects, name);
    return [name, { enabled: false, [url ? "url" : "command"]: "off" }];
  });

  const distrusted = config.projects.filter((layer) => {
    const names = Object.keys(tableAt(layer.config, "mcp_servers"));
    const source = unnamedSource(layer, names, ours, config);
    if (source) warn(ungatedWarning(source, "Codex runs without this project's config and instructions"));
    else if (names.some((name) => !replaced.includes(name) && !kept.some((own) => own.name === name)))
      warn(ungatedWarning(layer.path, "they are switched off"));
    return source;
  });
  const untrusted = distrusted
    .flatMap((layer) => trustKeys(layer, request))
    .map((key) => [key, { trust_level: "untrusted" }]);

  const entries = [...new Map([...off, ...ours])];
  const odd = entries.filter(([name]) => !PLAIN_NAME.test(name));
  const tokens = [...ours.values()].flatMap((entry, index) =>
    servers[index]?.inTree ? (entry.bearer_token_env_var ?? []) : [],
  );
  const isGraceSet = "mcp_optional_startup_grace_ms" in { ...config.user, ...config.given };
  return {
    distrusts: distrusted.length > 0,
    first: { mcp_servers: odd.length > 0 ? Object.fromEntries(odd) : undefined },
    last: {
      ...Object.fromEntries(
        entries.flatMap(([name, entry]) => (PLAIN_NAME.test(name) ? [[`mcp_servers.${name}`, entry]] : [])),
      ),
      // The model's shell has no use for the token of our entries.
      ...Object.fromEntries(tokens.map((name) => [`shell_environment_policy.set.${name}`, ""])),
      // Codex begins a turn without waiting for an optional server, and exits if a required one fails.
      mcp_optional_startup_grace_ms:
        isGraceSet || [...ours.values()].every(({ required }) => required)
          ? undefined
          : STARTUP_SECONDS * 1_000,
      "features.apps": isSealed ? false : undefined,
      projects: untrusted.length > 0 ? Object.fromEntries(untrusted) : undefined,
    },
  };
}

/** A project's file that may bring a server which no switch of ours is sure to stop. */
function unnamedSource(
  layer: ProjectLayer,
  names: string[],
  ours: Map<string, Table>,
  { user, given }: CodexConfig,
) {
  const { path, config } = layer;
  if (!config || !isRecord(config.mcp_servers ?? {})) return path;
  // The switch for an odd name comes before the user's overrides, which can discard it.
  if (names.some((name) => ours.has(name) || (given.mcp_servers && !PLAIN_NAME.test(name)))) return path;
  const addsPlugin = Object.entries(tableAt(config, "plugins")).some(
    ([id, plugin]) => tableAt(plugin).enabled !== false && tableAt(user, "plugins", id).enabled !== true,
  );
  if (addsPlugin || config.marketplaces) return path;
  // A subagent's role is one more layer of config.
  const hasServers = (file: string) =>
    parseFile(file, (text) => /mcp_servers|plugins|\\[xu]/i.test(text)) ?? true;
  const roles = Object.values(tableAt(config, "agents")).flatMap((role) => textAt(role, "config_file") ?? []);
  return (
    roles.map((file) => resolve(dirname(path), file)).find(hasServers) ??
    findBelow([join(dirname(path), "agents")], (file, name) => name.endsWith(".toml") && hasServers(file))
  );
}

/** How Codex would have treated the server of this name. A project that is not trusted yet can only take tools away. */
function settingsOf(name: string, config: CodexConfig): Table {
  const at = (layer: Table | undefined) => tableAt(layer, "mcp_servers", name);
  const { user, projects, given, plugins } = config;
  const trusted = projects.filter(({ isTrusted }) => isTrusted).map((layer) => at(layer.config));
  const merged = mergeTables(tableAt(plugins, name), at(user), ...trusted, at(given));
  const withheld = projects.flatMap((layer) => (layer.isTrusted ? [] : at(layer.config).disabled_tools));
  const disabled = [merged.disabled_tools, withheld].flat().filter((tool) => typeof tool === "string");
  return {
    ...Object.fromEntries(Object.entries(merged).filter(([key]) => SERVER_SETTINGS.includes(key))),
    ...(disabled.length > 0 && { disabled_tools: disabled }),
  };
}

function codexEntry({ entry, allow, forwardEnv, inTree, isBridge }: InjectedServer, theirs: Table): Table {
  const approved = Object.fromEntries(allow.map((tool) => [tool, { approval_mode: "approve" }]));
  const ownVariables = (entry.env_vars ?? []) as string[];
  const ours = {
    ...entry,
    ...("command" in entry && { env_vars: [...new Set([...ownVariables, ...forwardEnv])] }),
    ...(inTree && !theirs.startup_timeout_ms && { startup_timeout_sec: STARTUP_SECONDS }),
    ...(inTree && !isBridge && { required: true }),
    ...(allow[0] && !allow.includes("*") && { tools: approved }),
  };
  // What the user has said of one tool stands. The profile's blanket approval is narrower than their default.
  return {
    ...mergeTables(ours, theirs),
    ...(allow.includes("*") && { default_tools_approval_mode: "approve" }),
  };
}
