import { isRecord, mapValues } from "@mcpyard/core";
import { maskDefinition } from "@mcpyard/core/secrets";
import type { AgentRequest } from "./adapters/adapter.js";
import { undoable } from "./environment.js";
import { addFile, type LaunchPlan } from "./plan.js";

/** The exact process for one start of a plan. */
export interface Invocation {
  readonly args: string[];
  /** On top of the plan's. */
  readonly env: Record<string, string>;
  readonly files: ReadonlyMap<string, string>;
  /** The folders to link to, beside the files. */
  readonly links: ReadonlyMap<string, string>;
  /** The plan's and the adapter's. */
  readonly warnings: string[];
}

/** The adapter is asked at each start, because an earlier turn may have changed the project's files. */
export function invocationOf(plan: LaunchPlan, start: Pick<AgentRequest, "turn"> = {}): Invocation {
  const { profile, adapter, servers, kept, switchedOff, isSealed, restricted, cwd, folder } = plan;
  const links = new Map<string, string>();
  const files = new Map(plan.files);
  const warnings = [...plan.warnings];
  const { args, env = {} } = adapter.invocation({
    servers,
    kept,
    switchedOff,
    isSealed,
    restricted,
    cwd,
    env: plan.env,
    model: profile.model,
    effort: profile.effort,
    mode: profile.mode,
    leadingArgs: profile.args ?? [],
    args: plan.args,
    turn: start.turn,
    file: (name, text) => addFile(files, folder, name, text),
    link: (name, target) => addFile(links, folder, name, target),
    warn: (message) => void warnings.push(message),
  });
  return { args: [...(profile.args ?? []), ...args], env: undoable(env, plan.env), files, links, warnings };
}

/** A plan with every secret masked. */
export interface LaunchDescription {
  profile: string;
  provider: string;
  cwd: string;
  command: string;
  args: string[];
  /** The variables that the launch adds. */
  env: Record<string, string>;
  /** With `hostable`, `hostServers` replaces the entry with one for an address of the launching process. */
  servers: { name: string; entry: Record<string, unknown>; allow: readonly string[]; hostable: boolean }[];
  /** The agent's own servers that it reaches by itself, and those that are switched off. */
  kept: string[];
  switchedOff: readonly string[];
  warnings: string[];
}

/** What `startAgent` would run, safe to show. */
export function describeLaunch(plan: LaunchPlan): LaunchDescription {
  const { profile, cwd, command, servers } = plan;
  const { args, env, warnings } = invocationOf(plan);
  // Only the user's own arguments can hold a secret, and masking the rest would garble it.
  const given = [...(profile.args ?? []), ...plan.args];
  const pairs = maskDefinition({ args: given }).args.map((arg, index) => [given[index], arg] as const);
  const masked = new Map(pairs.filter(([before, after]) => before !== after));
  return {
    profile: profile.id,
    provider: profile.provider,
    cwd,
    command,
    args: args.map((arg) => masked.get(arg) ?? arg),
    env: maskDefinition({ env: { ...profile.env, ...mapValues(env, () => "***") } }).env,
    servers: servers.map(({ name, entry, allow, inTree, hosted }) => ({
      name,
      entry: inTree && entry.command ? entry : maskEntry(entry),
      allow,
      hostable: hosted !== undefined,
    })),
    kept: plan.kept.map(({ name }) => name),
    switchedOff: plan.switchedOff,
    warnings,
  };
}

/** Agents name their maps of values differently, so every map in an entry is masked as `env` is. */
function maskEntry(entry: Readonly<Record<string, unknown>>): Record<string, unknown> {
  return mapValues(maskDefinition(entry), (value) =>
    isRecord(value) ? maskDefinition({ env: value }).env : value,
  );
}
