import { join, resolve } from "node:path";
import { type ConfigOptions, formatProblem, isInlineJson } from "@mcpyard/config";
import type { McpSettings, Profile } from "@mcpyard/config/settings";
import { findProfile } from "@mcpyard/config/settings";
import {
  expandHome,
  type Host,
  type HostOptions,
  isRecord,
  mergeEnv,
  ownerName,
  resolveHost,
  silentLogger,
  yardPaths,
} from "@mcpyard/core";
import type { Redactor } from "@mcpyard/core/secrets";
import { matchesPattern, policyEnv } from "@mcpyard/policy";
import { assertNamedConfigsRead, loadServers } from "@mcpyard/trust";
import type { AgentAdapter, AgentRequest } from "./adapters/adapter.js";
import { allAdapters } from "./adapters/index.js";
import { agentEnv, existingFolder, resolveProfile } from "./environment.js";
import { defaultProfile, ownCommand } from "./programs.js";
import { chooseServers } from "./servers/choose.js";
import type { Planning } from "./servers/context.js";
import type { Reach } from "./servers/gateway.js";
import { injectServers, type PlannedServer } from "./servers/inject.js";
import { movedFolders } from "./servers/own-entry.js";
import { profileLayers, readLaunchRestrictions } from "./servers/restrictions.js";
import { readSettings, type SettingsOptions } from "./settings.js";

/** The settings and servers that a launch is planned from. */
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
export interface LaunchPlan extends Pick<AgentRequest, "kept" | "switchedOff" | "isSealed" | "restricted"> {
  readonly profile: Profile;
  readonly adapter: AgentAdapter;
  readonly command: string;
  readonly args: readonly string[];
  readonly cwd: string;
  readonly env: Readonly<Record<string, string>>;
  readonly servers: readonly PlannedServer[];
  readonly hosting: Hosting;
  /** The private folder that holds `files` while the agent runs. */
  readonly folder: string;
  readonly files: ReadonlyMap<string, string>;
  readonly warnings: readonly string[];
  readonly redactor: Redactor;
  /** The same launch in another mode, which may be read-only where this one is not. */
  withMode(mode: string): Promise<LaunchPlan>;
}

/** What `hostServers` needs in order to serve a plan's servers. */
export interface Hosting {
  readonly host: Host;
  readonly reach: Reach;
}

/** A launch whose servers this process serves. */
export interface HostedLaunch {
  readonly plan: LaunchPlan;
  /** Call it when the agent has ended. Resolves when the servers' processes are gone. */
  close(): Promise<void>;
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
  const parsed: ConfigOptions["parsed"] = new Map();
  const settings = readSettings({ ...options, parsed });
  const written = id === undefined ? defaultProfile(settings, host.env) : findProfile(settings, id);
  const { model = written.model, effort = written.effort, mode = written.mode, args = [] } = choices;
  const profile = { ...written, model, effort, mode };
  const adapter = allAdapters(options.adapters).get(profile.provider) as AgentAdapter;
  const { command, redactor, ...resolved } = await resolveProfile(profile, adapter.command, host);
  const cwd = existingFolder(resolve(resolved.cwd, choices.cwd ?? "."));
  // In the environment, the profile's policy also binds what the agent's shell and its own agents call.
  const policy = policyEnv(profileLayers(profile), host);
  // opencode believes PWD over its real folder.
  const env = mergeEnv(agentEnv(host.env), resolved.env, policy, { PWD: cwd });

  const warnings = settings.problems.filter(({ severity }) => severity === "warning").map(formatProblem);
  if (!adapter.blocksProjectServers)
    warnings.push(
      `${adapter.command} may start this project's servers itself, whether or not they are approved`,
    );
  const folder = join(yardPaths(host).stateDir, "launches", ownerName());
  const files = new Map<string, string>();
  const sources = serverSources(options, host);
  const list = loadServers({ ...host, cwd, ...sources, parsed });
  assertNamedConfigsRead(list);
  const restrictions = readLaunchRestrictions({ ...host, cwd, env: { ...host.env, ...policy } });
  const selection = profile.servers;
  let mcpyard = options.mcpyardCommand;
  const planning: Planning = {
    host: { ...host, cwd },
    env,
    movedFolders: movedFolders(host, env),
    adapter,
    place: { cwd, env, leadingArgs: profile.args ?? [], args },
    sources,
    list,
    restrictions,
    selection,
    isSelected: (name) => selection?.some((pattern) => matchesPattern(pattern, name)) ?? true,
    mcpyard: () => (mcpyard ??= ownCommand(host)),
    file: (name, text) => addFile(files, folder, name, text),
    warn: (message) => void warnings.push(message),
  };
  const mcp = mergeMcp(settings.mcp, profile.mcp, choices.mcp);
  const { servers, reach, ...ofAgent } = await chooseServers(mcp, planning);
  const injection = {
    allowTools: profile.allowTools ?? [],
    mayHost: mcp.transport !== "stdio" && !adapter.detaches?.(planning.place),
  };
  return {
    ...{ profile, adapter, command, args, cwd, env, folder, files, warnings, redactor },
    ...ofAgent,
    servers: await injectServers(servers, injection, { ...planning, sources: reach.sources }),
    isSealed: selection !== undefined || restrictions.concernsAll,
    restricted: restrictions.named,
    // The terminal is the agent's, so nothing is logged to it.
    hosting: {
      reach,
      host: { ...host, cwd, env: { ...env, ...planning.movedFolders }, logger: silentLogger },
    },
    withMode: (other) => planLaunch(profile.id, options, { ...choices, mode: other }),
  };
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
