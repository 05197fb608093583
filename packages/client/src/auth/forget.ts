import { type ConfigOptions, findProject, type ServerEntry } from "@mcpyard/config";
import { resolveHost } from "@mcpyard/core";
import { type Owner, reviewAccounts } from "@mcpyard/oauth";
import { loadServers } from "@mcpyard/trust";
import { authOf, ownerOf, resolveAddress } from "./server-auth.js";

/** An entry, as a possible user of stored credentials. */
interface Claim {
  readonly owner: Owner;
  /** `null` for a program, which has none, and `undefined` when a fault or an unset variable hides it. */
  readonly account: string | null | undefined;
  readonly isTrusted: boolean;
}

/**
 * Forgets the tokens and client secret of an entry that is being removed, unless another entry still
 * uses them. It sends nothing, so the entry need not be approved. Resolves to whether it forgot any.
 * With `isReplaced`, the entry that now stands in its place counts as another.
 */
export async function forgetSignIn(
  entry: ServerEntry,
  options: ConfigOptions & { isReplaced?: boolean } = {},
): Promise<boolean> {
  const host = resolveHost(options);
  const { root } = findProject(host.cwd);
  const removed = ownerOf(entry.name, entry.scope, root);
  const own = await accountOf(entry, root, options);

  return reviewAccounts(async (account, owners) => {
    // Any repository can name the URL of the user's own server, so for its entries only real use counts.
    const namesIt = entry.scope !== "project" && account === own;
    if (!namesIt && !owners.some((owner) => isSame(owner, removed))) return undefined;
    const projects = new Set([root, ...owners.flatMap(({ project }) => project ?? [])]);
    const claims = (await Promise.all([...projects].map((project) => claimsIn(project, options)))).flat();
    const remaining = claims.flatMap((claim) => {
      const hasUsedIt = owners.some((owner) => isSame(owner, claim.owner));
      const stillDoes =
        claim.account === account ? hasUsedIt || claim.isTrusted : hasUsedIt && claim.account === undefined;
      return stillDoes ? [claim.owner] : [];
    });
    // Another program's entries cannot be seen from here, so they are taken to remain.
    return [...remaining, ...owners.filter(({ scope }) => scope === "host")].filter(
      (owner, index, all) =>
        (options.isReplaced || !isSame(owner, removed)) &&
        all.findIndex((other) => isSame(other, owner)) === index,
    );
  }, options);
}

function claimsIn(project: string, options: ConfigOptions): Promise<Claim[]> {
  const { statuses } = loadServers({ ...options, cwd: project, mcpConfig: [], strictMcpConfig: false });
  return Promise.all(
    statuses.map(async ({ entry, state }) => ({
      owner: ownerOf(entry.name, entry.scope, project),
      account: await accountOf(entry, project, options),
      isTrusted: entry.scope !== "project" || state === "enabled" || state === "disabled",
    })),
  );
}

async function accountOf({ name, scope, definition }: ServerEntry, root: string, options: ConfigOptions) {
  if (!definition) return undefined;
  if (definition.type === "stdio") return null;
  return resolveAddress({ name, scope, definition, folder: root, projectRoot: root }, options).then(
    (resolved) => authOf(resolved, options).account,
    () => undefined,
  );
}

/** Worktrees of one repository share their local entries, and a user entry is the same everywhere. */
function isSame(a: Owner, b: Owner): boolean {
  if (a.name !== b.name || a.scope !== b.scope) return false;
  return a.scope === "user" || findProject(a.project ?? "/").key === findProject(b.project ?? "/").key;
}
