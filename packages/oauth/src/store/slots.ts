// Which of an account's sign-ins is whose. A sign-in belongs to a name: the same name in another project
// joins it, a rename takes it along, and it never gains an entry that stands beside one of its own.

import type { Account, Grant } from "./account.js";
import { areSideBySide, includesOwner, isSamePlace, type Owner } from "./owner.js";

export function ownersOf(account: Account, grant: Grant): Owner[] {
  return grant.owners ?? account.owners;
}

/**
 * The key in `account.grants` of the entry's sign-in, or a vacant one. It is `kind` for the first
 * sign-in of that kind, which a caller with no entry uses, and `kind.N` for the others.
 */
export function findSlot(account: Account, kind: string, owner: Owner | undefined): string {
  if (!owner) return kind;
  const slots = Object.entries(account.grants).filter(([slot]) => kindOf(slot) === kind);
  const find = (fits: (owners: Owner[]) => boolean) =>
    slots.find(([, grant]) => fits(ownersOf(account, grant)))?.[0];
  const isNamesake = ({ name }: Owner) => name === owner.name;
  const mayJoin = (other: Owner) => isNamesake(other) || !areSideBySide(other, owner);
  return (
    find((owners) => includesOwner(owners, owner)) ??
    find((owners) => owners.some(isNamesake) && owners.every(mayJoin)) ??
    find((owners) => owners.length === 0) ??
    vacantSlot(account, kind)
  );
}

/** The entry's sign-ins of every kind, each with its slot. */
export function slotsOf(account: Account, owner: Owner | undefined): [string, Grant][] {
  return Object.entries(account.grants).filter(([slot]) => slot === findSlot(account, kindOf(slot), owner));
}

function kindOf(slot: string): string {
  return slot.replace(/\.\d+$/, "");
}

export function vacantSlot({ grants }: Account, kind: string): string {
  let slot = kind;
  for (let number = 2; Object.hasOwn(grants, slot); number++) slot = `${kind}.${number}`;
  return slot;
}

/** The account's owners that stood in the same list as `owner`, and are no longer `present`. */
export function goneBeside(account: Account, owner: Owner, present: readonly Owner[]): Owner[] {
  // A list that lacks the entry itself is not the one that it came from.
  if (!includesOwner(present, owner)) return [];
  return account.owners.filter(
    (other) => isSamePlace(other, owner) && !present.some(({ name }) => name === other.name),
  );
}

/** Hands `owner` the sign-ins of its former name, but only where nothing else could have happened. */
export function followRename(account: Account, owner: Owner, present: readonly Owner[]): void {
  const gone = goneBeside(account, owner, present);
  const newcomers = present.filter(
    (other) => isSamePlace(other, owner) && !includesOwner(account.owners, other),
  );
  if (gone.length === 0 || newcomers.length !== 1 || !includesOwner(newcomers, owner)) return;
  const staysInSight = (other: Owner) =>
    !includesOwner(gone, other) &&
    areSideBySide(other, owner) &&
    gone.some(({ name }) => name === other.name);
  const inherited = Object.values(account.grants).filter((grant) => {
    const owners = ownersOf(account, grant);
    return gone.every((former) => includesOwner(owners, former)) && !owners.some(staysInSight);
  });
  if (inherited.length === 0) return;
  const renamed = (owners: Owner[]) => [...owners.filter((other) => !includesOwner(gone, other)), owner];
  for (const grant of inherited) grant.owners = renamed(ownersOf(account, grant));
  account.owners = renamed(account.owners);
}

/**
 * Takes `owner`'s name off the grant, if entries of other names also hold it, and says whether they do.
 * They go on using its tokens.
 */
export function leaveShared(account: Account, grant: Grant, owner: Owner | undefined): boolean {
  const others = ownersOf(account, grant).filter(({ name }) => owner && name !== owner.name);
  if (others.length > 0) grant.owners = others;
  return others.length > 0;
}
