import { isRecord, YardError } from "@mcpyard/core";
import { openCredentialStore } from "@mcpyard/core/credentials";
import * as z from "zod/mini";
import { type Context, digest } from "../context.js";
import { type Grant, readGrant, updateAccount } from "./accounts.js";

const VERSION = 1;

const clientSchema = z.object({
  id: z.string(),
  method: z.enum(["none", "client_secret_basic", "client_secret_post"]),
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
});

const signInSchema = z.object({
  id: z.string(),
  /** Counts refreshes. The access token cannot tell them apart, as a server may issue the same one again. */
  serial: z.number(),
  resource: z.string(),
  server: z.object({
    issuer: z.string(),
    token_endpoint: z.string(),
    revocation_endpoint: z.optional(z.string()),
  }),
  client: clientSchema,
  requestedScopes: z.array(z.string()),
  /** Absent once the server has ended the sign-in. The rest is kept for the next one. */
  tokens: z.optional(tokensSchema),
});

export type Client = z.infer<typeof clientSchema>;
export type Tokens = z.infer<typeof tokensSchema>;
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

function keyOf(context: Context, { server, resource }: SignIn): string {
  return `oauth:tokens:${digest(server.issuer, resource, context.account, context.grant)}`;
}

export async function loadSignIn(context: Context, { key }: Grant = readGrant(context)) {
  const text = key && (await openCredentialStore(context.host).get(key));
  if (!text) return undefined;
  const json = parseJson(text);
  if (isRecord(json) && Number(json.version) > VERSION) {
    throw new YardError("STATE_TOO_NEW", `The sign-in to ${context.label} was stored by a newer release`, {
      remedy: { action: "upgrade" },
    });
  }
  // A damaged record is of no use to anyone, and signing in again replaces it.
  const signIn = z.safeParse(signInSchema, json).data;
  context.learn(signIn?.tokens?.access, signIn?.tokens?.refresh, signIn?.client.registration?.secret);
  return signIn;
}

/** Saves a change to the current sign-in. Hold the account's lock. */
export async function saveSignIn(context: Context, signIn: SignIn): Promise<void> {
  const record = JSON.stringify({ version: VERSION, ...signIn });
  await openCredentialStore(context.host).set(keyOf(context, signIn), record);
  if (!signIn.tokens) await updateAccount(context, (_, grant) => delete grant.id);
}

/** Puts a new sign-in in place of any earlier one. Hold the account's lock. */
export async function replaceSignIn(context: Context, signIn: ActiveSignIn, port?: number): Promise<void> {
  const key = keyOf(context, signIn);
  const earlier = readGrant(context).key;
  if (earlier && earlier !== key) await openCredentialStore(context.host).delete(earlier);
  // Listed first, so that a kill in between leaves no secret that `signOut` cannot find.
  await updateAccount(context, (account) => {
    account.grants[context.grant] = { id: signIn.id, key, port };
    if (context.options.clientId) account.issuer = signIn.server.issuer;
  });
  await saveSignIn(context, signIn);
}

/** `undefined` for anything but JSON. The parser's own message would quote the secrets in it. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
