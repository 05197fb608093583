import * as z from "zod/mini";

export const ownerSchema = z.object({ name: z.string(), scope: z.string(), project: z.optional(z.string()) });

/** A configuration entry that uses stored credentials. */
export type Owner = z.infer<typeof ownerSchema>;

/** Whether both stand in the same list of entries. */
export function isSamePlace(a: Owner, b: Owner): boolean {
  return a.scope === b.scope && a.project === b.project;
}

export function includesOwner(owners: readonly Owner[], owner: Owner): boolean {
  return owners.some((other) => other.name === owner.name && isSamePlace(other, owner));
}

/** Whether some project sees both. One with no project is seen by all. */
export function areSideBySide(a: Owner, b: Owner): boolean {
  return a.project === undefined || b.project === undefined || a.project === b.project;
}
