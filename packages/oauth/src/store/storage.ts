import { join } from "node:path";
import { type Host, signInsFile, stateFile, withLock, yardPaths } from "@mcpyard/core";
import { type CredentialStore, openCredentialStore } from "@mcpyard/core/credentials";
import * as z from "zod/mini";
import { type Account, accountSchema, emptyAccount } from "./account.js";

/** The account's record holds these keys. A pending sign-in's is derived. */
const LISTED_KEY = /^oauth:(tokens|client-secret):/;

/** Where one account is kept. */
export interface Storage {
  readonly secrets: CredentialStore;
  read(): Promise<Account | undefined>;
  /** Lets `change` mutate the account, with no other writer in between. */
  update(change: (account: Account) => void): Promise<void>;
  /** Runs `work` while no other process reads, redeems or replaces this account's tokens under the lock. */
  lock<T>(work: () => Promise<T>): Promise<T>;
}

export function accountFile(host: Host) {
  return stateFile(signInsFile(host), {
    version: 1,
    schema: z.looseObject({ accounts: z.record(z.string(), accountSchema) }),
    empty: () => ({ accounts: {} as Record<string, Account> }),
  });
}

/** The state folder and the keychain, which every process of this user shares. */
export function localStorage(host: Host, account: string): Storage {
  const file = accountFile(host);
  return {
    secrets: openCredentialStore({ ...host, isListed: (key) => LISTED_KEY.test(key) }),
    read: async () => file.read().accounts[account],
    update: (change) =>
      file.update(({ accounts }) => {
        accounts[account] ??= emptyAccount();
        change(accounts[account]);
      }),
    lock: (work) => withLock(join(yardPaths(host).stateDir, `sign-in-${account}`), work),
  };
}
