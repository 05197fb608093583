import { errorMessage } from "@mcpyard/core";
import type { Context } from "../context.js";
import { type Account, emptyAccount, type Grant } from "./account.js";
import { includesOwner, isSamePlace, type Owner } from "./owner.js";
import { findSlot, followRename, goneBeside, ownersOf } from "./slots.js";

type Seeker = Pick<Context, "kind" | "options">;

export function grantIn(account = emptyAccount(), { kind, options }: Seeker): Grant {
  return account.grants[findSlot(account, kind, options.owner)] ?? {};
}

/** The context's grant. An entry that is new here is first asked whether it is a renamed one. */
export async function readGrant(context: Context): Promise<Grant> {
  const { storage, options } = context;
  const { owner, neighbours } = options;
  const account = (await storage.read()) ?? emptyAccount();
  const grant = grantIn(account, context);
  const isNew = owner && !grant.id && !includesOwner(account.owners, owner);
  if (!isNew || !neighbours || !account.owners.some((other) => isSamePlace(other, owner))) return grant;
  const present = await neighbours(context.account, account.owners);
  await quietly(
    context,
    changeAccount(context, (stored) => {
      followRename(stored, owner, present);
      enlistBeside(stored, owner, [owner, ...present]);
    }),
  );
  return grantIn(await storage.read(), context);
}

/** Lets `change` mutate the account. Each grant names its own owners before the account can gain one. */
export function changeAccount(context: Context, change: (account: Account) => void): Promise<void> {
  return context.storage.update((account) => {
    for (const grant of Object.values(account.grants)) grant.owners ??= [...account.owners];
    change(account);
  });
}

/** Lets `change` mutate the context's grant, and counts its entry as an owner of that and of the account. */
export function updateGrant(context: Context, change: (grant: Grant) => void): Promise<void> {
  const { owner } = context.options;
  return changeAccount(context, (account) => {
    const slot = findSlot(account, context.kind, owner);
    const grant = account.grants[slot] ?? {};
    account.grants[slot] = grant;
    grant.owners ??= [];
    enlist(grant.owners, owner);
    enlist(account.owners, owner);
    change(grant);
  });
}

/** Like `updateGrant`, for notes whose loss, as in a read-only home, must not fail a request. */
export function annotateGrant(context: Context, change: (grant: Grant) => void = () => {}): Promise<void> {
  return quietly(context, updateGrant(context, change));
}

export function enlist(owners: Owner[], owner: Owner | undefined): void {
  if (owner && !includesOwner(owners, owner)) owners.push(owner);
}

/**
 * Records which entries stand beside the context's now, so that none is later taken for a rename of it.
 * One that has gone no longer shares its sign-ins.
 */
export async function noteNeighbours(context: Context): Promise<void> {
  const { owner, neighbours } = context.options;
  if (!owner || !neighbours) return;
  const present = await neighbours(context.account, (await context.storage.read())?.owners ?? []);
  await changeAccount(context, (account) => {
    const gone = goneBeside(account, owner, present);
    const grants = Object.values(account.grants);
    for (const grant of grants) {
      const owners = ownersOf(account, grant);
      if (!grant.key || includesOwner(owners, owner))
        grant.owners = owners.filter((other) => !includesOwner(gone, other));
    }
    const holders = grants.flatMap((grant) => ownersOf(account, grant));
    account.owners = account.owners.filter(
      (other) => !includesOwner(gone, other) || includesOwner(holders, other),
    );
    enlistBeside(account, owner, present);
  });
}

function enlistBeside(account: Account, owner: Owner, present: readonly Owner[]): void {
  for (const other of present) if (isSamePlace(other, owner)) enlist(account.owners, other);
}

function quietly({ host }: Context, work: Promise<void>): Promise<void> {
  return work.catch((error) => host.logger.debug(errorMessage(error)));
}
