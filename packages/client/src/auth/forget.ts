import { type ConfigOptions, findProject, projectsWithEntry, type ServerEntry } from "@mcpyard/config";
import { expandHome, type Host, quietly, resolveHost } from "@mcpyard/core";
import { type Owner, reviewAccounts } from "@mcpyard/oauth";
import { decisionStore } from "@mcpyard/trust/choices";
import { accountOf, claimsIn, ownerOf } from "./claims.js";

/**
 * Forgets the tokens of an entry that is being removed, unless one of its name remains elsewhere, and
 * its client secret, unless another entry has that client. It sends nothing, so the entry need not be
 * approved. Resolves to whether it forgot any. With `isReplaced`, the entry in its place counts as another.
 */
export async function forgetSignIn(
  entry: ServerEntry,
  options: ConfigOptions & { isReplaced?: boolean } = {},
): Promise<boolean> {
  const host = resolveHost(options);
  const { root } = findProject(host.cwd, host.home);
  const removed = ownerOf(entry, root, host);
  const own = await accountOf(entry, root, options);

  // Worktrees of one repository count as one project, and a user entry is the same everywhere.
  const keyOf = ({ project }: Owner) => project && findProject(project, host.home).key;
  const isSame = (a: Owner, b: Owner) => a.name === b.name && a.scope === b.scope && keyOf(a) === keyOf(b);

  return reviewAccounts(async (account, owners) => {
    // Any repository can name the URL of the user's own server, so for its entries only real use counts.
    const namesIt = entry.scope !== "project" && account === own;
    if (!namesIt && !owners.some((owner) => isSame(owner, removed))) return undefined;
    const projects = new Set([
      root,
      ...owners.flatMap(({ project }) => project ?? []),
      ...projectsWith(entry.name, host),
    ]);
    const claims = (await Promise.all([...projects].map((project) => claimsIn(project, options)))).flat();
    const configured = claims.flatMap((claim) => {
      const hasUsedIt = owners.some((owner) => isSame(owner, claim.owner));
      const stillDoes =
        claim.account === account ? hasUsedIt || claim.isTrusted : hasUsedIt && claim.account === undefined;
      return stillDoes ? [claim.owner] : [];
    });
    const others = owners.filter(({ name }) => name !== entry.name);
    // Entries that a program or a command line gives cannot be seen from here, so they are taken to remain.
    const unseen = [
      ...owners.filter(({ scope }) => scope === "host"),
      ...others.filter(({ scope }) => scope === "cli"),
    ];
    const remaining = [...configured, ...unseen].filter(
      (owner) => options.isReplaced || !isSame(owner, removed),
    );
    // An entry of another name that is missing may have been renamed, or be on another branch.
    return (remaining.length > 0 ? [...remaining, ...others] : []).filter(
      (owner, index, all) => all.findIndex((other) => isSame(other, owner)) === index,
    );
  }, options);
}

/** The projects that have a local or an approved entry of that name, which may not have connected yet. */
function projectsWith(name: string, host: Host): string[] {
  const local = projectsWithEntry(name, host).map((key) => expandHome(key, host.home));
  const decisions = quietly(() => decisionStore(host).read().decisions) ?? [];
  return [...local, ...decisions.flatMap((decision) => (decision.name === name ? decision.project : []))];
}
