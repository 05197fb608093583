import { join, resolve } from "node:path";
import { type ConfigOptions, formatProblem, isInlineJson } from "@mcpyard/config";
import type { McpSettings, Profile } from "@mcpyard/config/settings";
import { findProfile } from "@mcpyard/config/settings";
import {
  expandHome,
  type Host,
  type HostOptions,
  isRecord,
  ownerName,
  resolveHost,
  yardPaths,
} from "@mcpyard/core";
import type { Redactor } from "@mcpyard/core/secrets";
import { assertNamedConfigsRead, loadServers } from "@mcpyard/trust";
import type { AgentAdapter, InjectedServer } from "./adapters/adapter.js";
import { allAdapters } from "./adapters/index.js";
import { agentEnv, existingFolder, resolveProfile } from "./environment.js";
import { defaultProfile, ownCommand } from "./programs.js";
import type { NamedServer } from "./servers/allow.js";
import { chooseServers } from "./servers/choose.js";
import type { Planning } from "./servers/context.js";
import { injectServers } from "./servers/inject.js";
import { readSettings, type SettingsOptions } from "./settings.js";

export interface LaunchOptions extends SettingsOptions, ConfigOptions {
  /** The program and leading arguments that run mcpyard, for the injected servers. Default: the app's `command`, on PATH. */
  mcpyardCommand?: readonly string[];
}

/** What a caller changes for one launch. */
export interface LaunchChoices extends Pick<Profile, "model" | "effort" | "mode" | "mcp"> {
  /** Taken as it is, where a profile's has its variables filled in. */
  cwd?: string;
  /** For the agent, after the launcher's own. */
  args?: readonly string[];
}

/** A launch, decided but not started. It holds secrets: show only what `describeLaunch` makes of it. */
export interface LaunchPlan {
  readonly profile: Profile;
  readonly adapter: AgentAdapter;
  readonly command: string;
  readonly args: readonly string[];
  readonly cwd: string;
  readonly env: Readonly<Record<string, string>>;
  readonly servers: readonly (InjectedServer & NamedServer)[];
  /** The private folder that holds `files` while the agent runs. */
  readonly folder: string;
  readonly files: ReadonlyMap<string, string>;
  readonly warnings: readonly string[];
  readonly redactor: Redactor;
}

/**
 * Decides how a profile's agent starts and which servers it gets. It starts and writes nothing.
 * Without an `id`, it takes the first configured profile, or else the first agent on PATH.
 */
export async function planLaunch(
  id: string | undefined,
  options: LaunchOptions = {},
  choices: LaunchChoices = {},
): Promise<LaunchPlan> {
  const host = resolveHost(options);
  const settings = readSettings(options);
  const written = id === undefined ? defaultProfile(settings, host.env) : findProfile(settings, id);
  const { model = written.model, effort = written.effort, mode = written.mode, args = [] } = choices;
  const profile = { ...written, model, effort, mode };
  const adapter = allAdapters(options.adapters).get(profile.provider) as AgentAdapter;
  const { command, redactor, ...resolved } = await resolveProfile(profile, adapter.command, host);
  const cwd = existingFolder(resolve(resolved.cwd, choices.cwd ?? "."));
  // opencode believes PWD over its real folder.
  const env = { ...agentEnv(host.env), ...resolved.env, PWD: cwd };

  const warnings = settings.problems.filter(({ severity }) => severity === "warning").map(formatProblem);
  if (!adapter.blocksProjectServers)
    warnings.push(
      `${adapter.command} may start this project's servers itself, whether or not they are approved`,
    );
  const folder = join(yardPaths(host).stateDir, "launches", ownerName());
  const files = new Map<string, string>();
  const sources = serverSources(options, host);
  const list = loadServers({ ...host, cwd, ...sources });
  assertNamedConfigsRead(list);
  const planning: Planning = {
    host: { ...host, cwd },
    env,
    adapter,
    sources,
    list,
    file: (name, text) => addFile(files, folder, name, text),
    warn: (message) => void warnings.push(message),
  };
  const chosen = await chooseServers(mergeMcp(settings.mcp, profile.mcp, choices.mcp), planning);
  const injection = {
    allowTools: profile.allowTools ?? [],
    mcpyard: () => options.mcpyardCommand ?? ownCommand(host),
  };
  const servers = await injectServers(chosen, injection, planning);
  return { profile, adapter, command, args, cwd, env, servers, folder, files, warnings, redactor };
}

/** The folder that a profile runs in, by its real path. Throws as `planLaunch` would. */
export async function profileFolder(profile: Profile, options: HostOptions = {}): Promise<string> {
  return existingFolder((await resolveProfile(profile, profile.id, resolveHost(options))).cwd);
}

export function addFile(files: Map<string, string>, folder: string, name: string, text: string): string {
  files.set(name, text);
  return join(folder, name);
}

/** A file's path is made absolute, since the agent may run elsewhere. */
function serverSources(
  { mcpConfig = [], strictMcpConfig, sources, syncFromClaude }: ConfigOptions,
  host: Host,
) {
  const locate = (value: string) =>
    isInlineJson(value) ? value : resolve(host.cwd, expandHome(value, host.home));
  return { mcpConfig: mcpConfig.map(locate), strictMcpConfig, sources, syncFromClaude };
}

/** Later blocks win, key by key within each server. */
function mergeMcp(...blocks: (McpSettings | undefined)[]): McpSettings {
  const merged: Record<string, unknown> = {};
  for (const [key, value] of blocks.flatMap((block) => Object.entries(block ?? {}))) {
    if (value !== undefined) merged[key] = isRecord(value) ? { ...(merged[key] as object), ...value } : value;
  }
  return merged;
}
