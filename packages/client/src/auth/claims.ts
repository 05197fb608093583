import { type ConfigOptions, findProject, type Scope, type ServerEntry } from "@mcpyard/config";
import { canonicalJson, type HostOptions, resolveHost } from "@mcpyard/core";
import { createAuth, type Owner } from "@mcpyard/oauth";
import { type ApprovedServer, loadServers } from "@mcpyard/trust";
import { addressOf, peekAddress } from "./address.js";

/** An entry, as a possible user of stored credentials. */
export interface Claim {
  readonly entry: ServerEntry;
  readonly owner: Owner;
  /** `null` for a program, which has none, and `undefined` when a fault, a secret or an unset variable hides it. */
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
      entry,
      owner: ownerOf(entry, project, options),
      account: await accountOf(entry, project, options),
      isTrusted: entry.scope !== "project" || state === "enabled" || state === "disabled",
    })),
  );
}

export async function accountOf(entry: ServerEntry, root: string, options: ConfigOptions) {
  const { definition } = entry;
  if (!definition) return undefined;
  if (definition.type === "stdio") return null;
  const address = await peekAddress(entry, definition, root, options);
  return address && createAuth(address.url, address.oauth).account;
}

/** The entries in sight of `server` that have its account, and those of the `known` names that may have. */
export async function neighboursOf(
  server: ApprovedServer,
  account: string,
  known: readonly Owner[],
  host: HostOptions,
) {
  const { env, home, logger, app } = host;
  const written = ({ definition }: Pick<ServerEntry, "definition">) =>
    definition && definition.type !== "stdio" && canonicalJson(addressOf(definition));
  const mayHaveIt = ({ entry }: Claim) =>
    written(entry) === written(server) || known.some(({ name }) => name === entry.name);
  const claims = await claimsIn(server.projectRoot, { env, home, logger, app });
  return claims
    .filter((claim) => (claim.account === undefined ? mayHaveIt(claim) : claim.account === account))
    .map(({ owner }) => owner);
}
