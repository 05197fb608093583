import * as z from "zod/mini";
import { ownerSchema } from "./owner.js";

// An account is one server's address with one client. Its record lists what is in the credential store,
// and holds no secret itself. So the keychain is opened only for a server that has something in it.

const grantSchema = z.looseObject({
  /** New with each sign-in; absent once it has ended. */
  id: z.optional(z.string()),
  /** Where the tokens are in the credential store. */
  key: z.optional(z.string()),
  /** The entries that it belongs to. Absent in a record from when all of the account's entries shared it. */
  owners: z.optional(z.array(ownerSchema)),
  /** What the provider calls the person who signed in. */
  signedInAs: z.optional(z.string()),
  /** The callback port of the last sign-in, if the last one that was begun also finished. */
  port: z.optional(z.number()),
  /** What the server asked for when it last turned a request away. */
  challenge: z.optional(
    z.object({
      metadataUrl: z.optional(z.string()),
      scopes: z.array(z.string()),
      needsDpop: z.optional(z.boolean()),
    }),
  ),
});

export const accountSchema = z.looseObject({
  /** Every entry that is known to have this address and client, signed in or not. */
  owners: z.array(ownerSchema),
  /** The one authorization server that the configured client may be presented to. */
  issuer: z.optional(z.string()),
  hasClientSecret: z.optional(z.boolean()),
  /** The `homeTag` in that secret's key. */
  clientSecretTag: z.optional(z.string()),
  /** By slot: see `findSlot`. */
  grants: z.record(z.string(), grantSchema),
});

export type Account = z.infer<typeof accountSchema>;
export type Grant = z.infer<typeof grantSchema>;

export function emptyAccount(): Account {
  return { owners: [], grants: {} };
}

export function clientSecretKey(
  id: string,
  { clientSecretTag = "" }: Pick<Account, "clientSecretTag">,
): string {
  return `oauth:client-secret:${clientSecretTag}${id}`;
}
