import * as z from "zod/mini";
import { type Context, digest } from "../context.js";
import { readRecord, writeRecord } from "./records.js";
import { hasPassed, partiesSchema } from "./sign-ins.js";

const LIFETIME_MS = 600_000;
/** For one user and server, as with several tabs. The oldest makes way. */
const MAX_PENDING = 5;

const pendingSchema = z.object({
  parties: partiesSchema,
  state: z.string(),
  verifier: z.string(),
  redirectUri: z.string(),
  /** Whether the provider says that its redirects carry `iss`. */
  sendsIssuer: z.optional(z.boolean()),
});

const listSchema = z.object({
  waiting: z.array(z.object({ pending: pendingSchema, expiresAt: z.number() })),
});

type Waiting = z.infer<typeof listSchema>["waiting"];

/** A sign-in whose person is at the provider. */
export type Pending = z.infer<typeof pendingSchema>;

export function pendingKey({ account, kind, options }: Context): string {
  return `oauth:pending:${digest(account, kind, options.owner?.name)}`;
}

export function keepPending(context: Context, pending: Pending): Promise<void> {
  const added = { pending, expiresAt: Date.now() + LIFETIME_MS };
  return changeWaiting(context, (waiting) => [...waiting, added].slice(-MAX_PENDING));
}

/** The sign-in that was begun with `state`. It is given out once. */
export async function takePending(context: Context, state: string | null): Promise<Pending | undefined> {
  let taken: Pending | undefined;
  await changeWaiting(context, (waiting) => {
    taken = waiting.find(({ pending }) => pending.state === state)?.pending;
    return waiting.filter(({ pending }) => pending !== taken);
  });
  context.learn(taken?.parties.client.registration?.secret);
  return taken;
}

function changeWaiting(context: Context, change: (waiting: Waiting) => Waiting): Promise<void> {
  const [{ storage }, key] = [context, pendingKey(context)];
  return storage.lock(async () => {
    const text = await storage.secrets.get(key);
    const stored = readRecord(text ?? "", listSchema, `A sign-in to ${context.label}`)?.waiting ?? [];
    const waiting = change(stored.filter(({ expiresAt }) => !hasPassed(expiresAt)));
    await (waiting.length > 0
      ? storage.secrets.set(key, writeRecord({ waiting }))
      : storage.secrets.delete(key));
  });
}
