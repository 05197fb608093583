import { join } from "node:path";
import {
  canonicalJson,
  errorMessage,
  type Host,
  type HostOptions,
  resolveHost,
  stateFile,
  withLock,
  yardPaths,
} from "@mcpyard/core";
import { openCredentialStore } from "@mcpyard/core/credentials";
import * as z from "zod/mini";
import type { Context } from "../context.js";
import { type Owner, ownerSchema } from "./owner.js";

// This file lists what is in the credential store, and holds no secret itself. So the keychain is
// opened only for a server that has something in it.

const grantSchema = z.looseObject({
  /** New with each sign-in; absent once it has ended. */
  id: z.optional(z.string()),
  /** Where the tokens are in the credential store. */
  key: z.optional(z.string()),
  /** The callback port of the last sign-in, if the last one that was begun also finished. */
  port: z.optional(z.number()),
  /** What the server asked for when it last turned a request away. */
  challenge: z.optional(z.object({ metadataUrl: z.optional(z.string()), scopes: z.array(z.string()) })),
});

const accountSchema = z.looseObject({
  owners: z.array(ownerSchema),
  /** The one authorization server that the configured client may be presented to. */
  issuer: z.optional(z.string()),
  hasClientSecret: z.optional(z.boolean()),
  grants: z.record(z.string(), grantSchema),
});

export type Account = z.infer<typeof accountSchema>;
export type Grant = z.infer<typeof grantSchema>;

type Place = Pick<Context, "host" | "account">;

function accountFile(host: Host) {
  return stateFile(join(yardPaths(host).stateDir, "sign-ins.json"), {
    version: 1,
    schema: z.looseObject({ accounts: z.record(z.string(), accountSchema) }),
    empty: () => ({ accounts: {} as Record<string, Account> }),
  });
}

export function clientSecretKey(account: string): string {
  return `oauth:client-secret:${account}`;
}

export function readAccount({ host, account }: Place): Account | undefined {
  return accountFile(host).read().accounts[account];
}

export function readGrant(context: Context): Grant {
  return readAccount(context)?.grants[context.grant] ?? {};
}

/** Lets `change` mutate the context's account and grant, and counts its owner as a user of them. */
export function updateAccount(context: Context, change: (account: Account, grant: Grant) => void) {
  return accountFile(context.host).update(({ accounts }) => {
    const account = accounts[context.account] ?? { owners: [], grants: {} };
    const grant = account.grants[context.grant] ?? {};
    accounts[context.account] = account;
    account.grants[context.grant] = grant;
    const owner = unlistedOwner(context, account);
    if (owner) account.owners.push(owner);
    change(account, grant);
  });
}

/** Like `updateAccount`, for notes whose loss, as in a read-only home, must not fail a request. */
export function annotateAccount(context: Context, change: (grant: Grant) => void = () => {}): Promise<void> {
  return updateAccount(context, (_, grant) => change(grant)).catch((error) =>
    context.host.logger.debug(errorMessage(error)),
  );
}

export function unlistedOwner({ options: { owner } }: Context, account: Account): Owner | undefined {
  return account.owners.some((known) => canonicalJson(known) === canonicalJson(owner)) ? undefined : owner;
}

/** Runs `work` while no other process reads, redeems or replaces this account's tokens under the lock. */
export function withAccountLock<T>({ host, account }: Place, work: () => Promise<T>): Promise<T> {
  return withLock(join(yardPaths(host).stateDir, `sign-in-${account}`), work);
}

/**
 * Asks `review` who still uses each stored account, and forgets the tokens and client secret of any
 * that nobody does. Answering `undefined` leaves one as it is. Nothing is sent to any server.
 * Resolves to whether credentials were forgotten.
 */
export async function reviewAccounts(
  review: (account: string, owners: readonly Owner[]) => Promise<Owner[] | undefined>,
  options: HostOptions = {},
): Promise<boolean> {
  const host = resolveHost(options);
  const file = accountFile(host);
  let forgot = false;
  for (const [account, { owners }] of Object.entries(file.read().accounts)) {
    const remaining = await review(account, owners);
    if (!remaining) continue;
    await withAccountLock({ host, account }, async () => {
      const stored = readAccount({ host, account });
      if (!stored) return;
      const keys = Object.values(stored.grants).flatMap(({ key }) => key ?? []);
      if (stored.hasClientSecret) keys.push(clientSecretKey(account));
      for (const key of remaining.length === 0 ? keys : []) {
        await openCredentialStore(host).delete(key);
        forgot = true;
      }
      await file.update(({ accounts }) => {
        if (remaining.length === 0) delete accounts[account];
        else if (accounts[account]) accounts[account].owners = remaining;
      });
    });
  }
  return forgot;
}
