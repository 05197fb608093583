import { type ConfigOptions, findProject, type Scope, type ServerEntry } from "@mcpyard/config";
import { type HostOptions, resolveHost } from "@mcpyard/core";
import { createAuth, type Owner } from "@mcpyard/oauth";
import { loadServers } from "@mcpyard/trust";
import { resolveAddress } from "./address.js";

/** An entry, as a possible user of stored credentials. */
export interface Claim {
  readonly owner: Owner;
  /** `null` for a program, which has none, and `undefined` when a fault or an unset variable hides it. */
  readonly account: string | null | undefined;
  readonly isTrusted: boolean;
}

export function ownerOf(
  { name, scope }: { name: string; scope: Scope },
  project: string,
  host: HostOptions,
): Owner {
  if (scope === "user" || scope === "cli") return { name, scope };
  // Worktrees of one repository share their local entries.
  return {
    name,
    scope,
    project: scope === "local" ? findProject(project, resolveHost(host).home).key : project,
  };
}

/** The entries that a project's files and the user's give it. */
export function claimsIn(project: string, options: ConfigOptions): Promise<Claim[]> {
  const { statuses } = loadServers({ ...options, cwd: project, mcpConfig: [], strictMcpConfig: false });
  return Promise.all(
    statuses.map(async ({ entry, state }) => ({
      owner: ownerOf(entry, project, options),
      account: await accountOf(entry, project, options),
      isTrusted: entry.scope !== "project" || state === "enabled" || state === "disabled",
    })),
  );
}

export async function accountOf(
  { name, scope, definition }: ServerEntry,
  root: string,
  options: ConfigOptions,
) {
  if (!definition) return undefined;
  if (definition.type === "stdio") return null;
  return resolveAddress({ name, scope, definition, folder: root, projectRoot: root }, options).then(
    ({ definition: { url, oauth } }) => createAuth(url, oauth).account,
    () => undefined,
  );
}
