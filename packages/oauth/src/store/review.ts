import { type HostOptions, resolveHost } from "@mcpyard/core";
import { type AuthOptions, createContext } from "../context.js";
import { type Account, clientSecretKey, type Grant } from "./account.js";
import { grantIn } from "./accounts.js";
import { includesOwner, type Owner } from "./owner.js";
import { ownersOf } from "./slots.js";
import { accountFile, localStorage } from "./storage.js";

/**
 * Asks `review` which entries still use each stored account. A sign-in is forgotten when no entry of
 * its name remains, and the client secret when none remains at all. Answering `undefined` leaves an
 * account as it is. Nothing is sent to any server. Resolves to whether credentials were forgotten.
 */
export async function reviewAccounts(
  review: (account: string, owners: readonly Owner[]) => Promise<Owner[] | undefined>,
  options: HostOptions = {},
): Promise<boolean> {
  const host = resolveHost(options);
  const file = accountFile(host);
  let forgot = false;
  for (const [id, { owners }] of Object.entries(file.read().accounts)) {
    const remaining = await review(id, owners);
    if (!remaining) continue;
    const storage = localStorage(host, id);
    await storage.lock(async () => {
      const stored = await storage.read();
      if (!stored) return;
      const ended = Object.values(stored.grants).filter((grant) => !heirsOf(stored, grant, remaining));
      const keys = ended.flatMap(({ key }) => key ?? []);
      if (stored.hasClientSecret && remaining.length === 0) keys.push(clientSecretKey(id, stored));
      for (const key of keys) await storage.secrets.delete(key);
      forgot ||= keys.length > 0;
      await file.update(({ accounts }) => {
        const account = accounts[id];
        if (!account || remaining.length === 0) return void delete accounts[id];
        for (const [slot, grant] of Object.entries(account.grants)) {
          grant.owners = heirsOf(account, grant, remaining);
          if (!grant.owners) delete account.grants[slot];
        }
        account.owners = remaining;
      });
    });
  }
  return forgot;
}

/** Those of `remaining` that the grant passes to, or `undefined` if it ends. */
function heirsOf(account: Account, grant: Grant, remaining: Owner[]): Owner[] | undefined {
  const owners = ownersOf(account, grant);
  // A program's own sign-in, which no entry has taken up, lasts as long as the account.
  if (owners.length === 0) return remaining.length > 0 ? [] : undefined;
  const holdsAnother = (owner: Owner) =>
    Object.values(account.grants).some(
      (other) => other.key && includesOwner(ownersOf(account, other), owner),
    );
  const heirs = remaining.filter(
    (heir) =>
      includesOwner(owners, heir) || (owners.some(({ name }) => name === heir.name) && !holdsAnother(heir)),
  );
  return heirs.length > 0 ? heirs : undefined;
}

/** Who is signed in where, as far as providers have said. It takes one read of one file, and no keychain. */
export function readSignedInNames(options: HostOptions = {}) {
  const { accounts } = accountFile(resolveHost(options)).read();
  const named = Object.values(accounts).flatMap((account) =>
    Object.values(account.grants).flatMap((grant) => (grant.signedInAs ? ownersOf(account, grant) : [])),
  );
  return {
    /** The names of the entries that `of` may have an answer for. */
    entries: new Set(named.map(({ name }) => name)),
    of(serverUrl: string, settings: AuthOptions): string | undefined {
      const context = createContext(serverUrl, { ...options, ...settings });
      return grantIn(accounts[context.account], context).signedInAs;
    },
  };
}
