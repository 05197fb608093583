import { homeTag } from "@mcpyard/core/credentials";
import * as z from "zod/mini";
import { type Context, digest } from "../context.js";
import type { Grant } from "./account.js";
import { changeAccount, enlist, noteNeighbours, updateGrant } from "./accounts.js";
import { readRecord, writeRecord } from "./records.js";
import { findSlot, leaveShared, ownersOf, vacantSlot } from "./slots.js";

const clientSchema = z.object({
  id: z.string(),
  method: z.enum(["none", "client_secret_basic", "client_secret_post", "private_key_jwt"]),
  /** Set for a provider that wants an assertion addressed to the endpoint, and not to the issuer. */
  assertsToEndpoint: z.optional(z.boolean()),
  /** Present for a client that we registered. A configured secret is read afresh for each use. */
  registration: z.optional(
    z.object({
      secret: z.optional(z.string()),
      expiresAt: z.optional(z.number()),
      redirectUri: z.optional(z.string()),
    }),
  ),
});

const tokensSchema = z.object({
  access: z.string(),
  refresh: z.optional(z.string()),
  /** As granted, which may be fewer than were requested. */
  scopes: z.array(z.string()),
  obtainedAt: z.number(),
  expiresAt: z.optional(z.number()),
  refreshAt: z.optional(z.number()),
  /** Whether the access token is good only with a DPoP proof. */
  isBound: z.optional(z.boolean()),
  signedInAs: z.optional(z.string()),
});

export const partiesSchema = z.object({
  resource: z.string(),
  server: z.object({
    issuer: z.string(),
    token_endpoint: z.string(),
    revocation_endpoint: z.optional(z.string()),
  }),
  client: clientSchema,
  requestedScopes: z.array(z.string()),
  /** The private key of its DPoP proofs, as a JWK. */
  dpopKey: z.optional(z.string()),
});

const signInSchema = z.extend(partiesSchema, {
  id: z.string(),
  /** Counts refreshes. The access token cannot tell them apart, as a server may issue the same one again. */
  serial: z.number(),
  /** Absent once the server has ended the sign-in. The rest is kept for the next one. */
  tokens: z.optional(tokensSchema),
});

export type Client = z.infer<typeof clientSchema>;
export type Tokens = z.infer<typeof tokensSchema>;
/** Who asks whom for tokens, and for what. */
export type Parties = z.infer<typeof partiesSchema>;
/** All that a refresh or a revocation needs, so neither can be steered to another server later. */
export type SignIn = z.infer<typeof signInSchema>;
export type ActiveSignIn = SignIn & { tokens: Tokens };

export function isActive(signIn: SignIn | undefined): signIn is ActiveSignIn {
  return signIn?.tokens !== undefined;
}

export function hasPassed(time: number | undefined): boolean {
  return time !== undefined && Date.now() >= time;
}

export function canRenew({ options }: Context, { tokens }: ActiveSignIn): boolean {
  return tokens.refresh !== undefined || options.grant === "client_credentials";
}

export async function loadSignIn(context: Context, { key }: Grant): Promise<SignIn | undefined> {
  const text = key && (await context.storage.secrets.get(key));
  if (!text) return undefined;
  // A damaged record is of no use to anyone, and signing in again replaces it.
  const signIn = readRecord(text, signInSchema, `The sign-in to ${context.label}`);
  context.learn(signIn?.tokens?.access, signIn?.tokens?.refresh, signIn?.client.registration?.secret);
  return signIn;
}

/** Saves a change to the sign-in of `grant`. Hold the account's lock. */
export async function saveSignIn(context: Context, grant: Grant, signIn: SignIn): Promise<void> {
  if (!grant.key) return;
  await context.storage.secrets.set(grant.key, writeRecord(signIn));
  const { tokens } = signIn;
  if (tokens && tokens.signedInAs === grant.signedInAs) return;
  await updateGrant(context, (stored) => {
    stored.signedInAs = tokens?.signedInAs;
    if (!tokens) delete stored.id;
  });
}

/** Puts a new sign-in in place of the entry's earlier one. Hold the account's lock. */
export async function replaceSignIn(context: Context, signIn: ActiveSignIn, port?: number): Promise<void> {
  const { kind, options, storage } = context;
  const { owner } = options;
  await noteNeighbours(context);
  let key = "";
  // Listed first, so that a kill in between leaves no secret that `signOut` cannot find.
  await changeAccount(context, (account) => {
    let slot = findSlot(account, kind, owner);
    const earlier = account.grants[slot] ?? { owners: [] };
    const owners = ownersOf(account, earlier).filter(({ name }) => !owner || name === owner.name);
    if (leaveShared(account, earlier, owner)) slot = vacantSlot(account, kind);
    key =
      account.grants[slot]?.key ?? `oauth:tokens:${homeTag(context.host)}${digest(context.account, slot)}`;
    enlist(owners, owner);
    enlist(account.owners, owner);
    account.grants[slot] = { id: signIn.id, key, port, owners, signedInAs: signIn.tokens.signedInAs };
    if (options.clientId) account.issuer = signIn.server.issuer;
  });
  await storage.secrets.set(key, writeRecord(signIn));
}
