import { setTimeout as sleep } from "node:timers/promises";
import { YardError } from "@mcpyard/core";
import * as z from "zod/mini";
import { accountSchema, emptyAccount } from "./account.js";
import { parseJson, readRecord, writeRecord } from "./records.js";
import type { Storage } from "./storage.js";

/** A host's own place for sign-ins, such as a table or a Redis hash. A `Map` is one. Values are secret. */
export interface AuthStore {
  get(key: string): string | null | undefined | Promise<string | null | undefined>;
  set(key: string, value: string): unknown;
  delete(key: string): unknown;
  /**
   * Runs `work` while nobody else, on any instance, holds the lock of that name. A holder may take a
   * lock of another name. Default: a lease that is kept with `get` and `set`.
   */
  lock?<T>(name: string, work: () => Promise<T>): Promise<T>;
}

const LEASE_MS = 60_000;
/** A rival that found the lease free must have written its own claim within this time. */
const SETTLE_MS = 100;

const leaseSchema = z.object({ holder: z.string(), until: z.number() });

/** Keeps everything in `store`, and touches no file. */
export function ownStorage(store: AuthStore, account: string): Storage {
  const key = `oauth:account:${account}`;
  const get = async (name: string) => (await store.get(name)) ?? undefined;
  const lock = <T>(name: string, work: () => Promise<T>) =>
    store.lock ? store.lock(name, work) : withLease(store, name, work);

  async function read() {
    const text = await get(key);
    if (text === undefined) return undefined;
    const record = readRecord(text, accountSchema, key);
    if (record) return record;
    throw new YardError("STATE_CORRUPT", `The stored value of ${key} is damaged, so it was left as it is`);
  }

  return {
    secrets: {
      get,
      set: async (name, secret) => void (await store.set(name, secret)),
      delete: async (name) => void (await store.delete(name)),
    },
    read,
    update: (change) =>
      lock(`${key}:lock`, async () => {
        const record = (await read()) ?? emptyAccount();
        change(record);
        await store.set(key, writeRecord(record));
      }),
    lock: (work) => lock(`${key}:tokens-lock`, work),
  };
}

/** Of all who find the lease free and claim it, the last to write holds it. */
async function withLease<T>(store: AuthStore, name: string, work: () => Promise<T>): Promise<T> {
  const holder = crypto.randomUUID();
  const current = async () => z.safeParse(leaseSchema, parseJson((await store.get(name)) ?? "")).data;
  const claim = async () => store.set(name, JSON.stringify({ holder, until: Date.now() + LEASE_MS }));
  for (const deadline = Date.now() + 2 * LEASE_MS; ; await sleep(Math.random() * SETTLE_MS)) {
    if (Date.now() > deadline) throw new YardError("LOCK_TIMEOUT", `Timed out waiting for ${name}`);
    const askedAt = performance.now();
    if (((await current())?.until ?? 0) > Date.now()) continue;
    await claim();
    await sleep(SETTLE_MS + 2 * (performance.now() - askedAt));
    if ((await current())?.holder === holder) break;
  }
  let renewed: Promise<unknown> | undefined;
  const renewal = setInterval(() => {
    renewed = claim().catch(() => {});
  }, LEASE_MS / 4);
  try {
    return await work();
  } finally {
    clearInterval(renewal);
    await renewed;
    if ((await current())?.holder === holder) await store.delete(name);
  }
}
