import { existsSync, realpathSync, statSync } from "node:fs";
import { findProject, resolveServer } from "@mcpyard/config";
import type { Profile } from "@mcpyard/config/settings";
import { type Env, type Host, inheritedEnv, isRecord, mapValues, quietly, YardError } from "@mcpyard/core";

/** Holds what an adapter's variables replaced, so that an agent's own agents do not inherit its servers. */
const OUTER_ENV = "MCPYARD_OUTER_ENV";

/** Claude Code sets these for its children, and they would mislead an agent that works elsewhere. */
const OF_THE_PARENT_AGENT = ["CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_PROJECT_DIR"];

/** A profile's program, folder and added variables, with `${VAR}` and `~` filled in. */
export async function resolveProfile(profile: Profile, command: string, host: Host) {
  const { id: name, cwd, env = {} } = profile;
  const definition = { type: "stdio" as const, command: profile.command ?? command, args: [], env, cwd };
  const server = {
    name,
    scope: "host" as const,
    definition,
    folder: host.cwd,
    projectRoot: findProject(host.cwd, host.home).root,
  };
  // An agent inherits the secrets that a server would not, so its redactor must know them.
  const resolved = await resolveServer(server, { ...host, inheritEnv: true });
  const filled = resolved.definition as typeof definition;
  return { command: filled.command, env: filled.env, cwd: resolved.cwd, redactor: resolved.redactor };
}

/** The real path of a folder to run in. Throws `FOLDER_MISSING`. */
export function existingFolder(path: string): string {
  if (existsSync(path) && statSync(path).isDirectory()) return realpathSync.native(path);
  throw new YardError("FOLDER_MISSING", `The agent cannot run in ${path}: there is no such folder`);
}

/** What an agent inherits: this environment, less our secrets and what an outer launch added. */
export function agentEnv(env: Env): Record<string, string> {
  const dropped = [OUTER_ENV, ...OF_THE_PARENT_AGENT].map((name) => [name, undefined]);
  const outer = Object.entries(parseOuter(env)).map(([name, value]) => [name, value || undefined]);
  return inheritedEnv({ ...env, ...Object.fromEntries([...dropped, ...outer]) });
}

/** An adapter's variables, with the record that lets `agentEnv` take them back. */
export function undoable(added: Record<string, string>, env: Env): Record<string, string> {
  if (Object.keys(added).length === 0) return {};
  return { ...added, [OUTER_ENV]: JSON.stringify(mapValues(added, (_, name) => env[name] ?? "")) };
}

function parseOuter(env: Env): Record<string, unknown> {
  const value: unknown = quietly(() => JSON.parse(env[OUTER_ENV] ?? "{}"));
  return isRecord(value) ? value : {};
}
