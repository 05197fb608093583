import { YardError } from "@mcpyard/core";
import * as oauth from "oauth4webapi";
import { type Context, splitScopes } from "../context.js";
import { secretAdvice } from "../errors.js";
import { findClientSecret } from "../store/client-secret.js";
import type { ActiveSignIn, Client, SignIn, Tokens } from "../store/sign-ins.js";
import type { Plan } from "./client.js";
import { exchange } from "./http.js";

const MAX_HEAD_START_MS = 60_000;

/** Who asks whom for tokens, and for what. */
export type Parties = Omit<SignIn, "id" | "serial" | "tokens">;

export function partiesOf({ server, resource, scopes }: Plan, client: Client): Parties {
  const { issuer, token_endpoint, revocation_endpoint } = server;
  return {
    server: { issuer, token_endpoint, revocation_endpoint },
    resource,
    client,
    requestedScopes: scopes,
  };
}

export function newSignIn(parties: Parties, tokens: Tokens): ActiveSignIn {
  return { ...parties, tokens, id: crypto.randomUUID(), serial: 0 };
}

/** The first three arguments of oauth4webapi's requests. */
export async function credentialsOf(context: Context, server: oauth.AuthorizationServer, client: Client) {
  return [server, { client_id: client.id }, await clientAuthentication(context, client)] as const;
}

async function clientAuthentication(context: Context, client: Client): Promise<oauth.ClientAuth> {
  if (client.method === "none") return oauth.None();
  const secret = client.registration?.secret ?? (await findClientSecret(context));
  if (!secret) throw secretMissing(context);
  if (client.method === "client_secret_post") return oauth.ClientSecretPost(secret);
  // oauth4webapi also escapes "-", "_" and ".". A server that decodes reads both alike; many do not decode.
  const pair = btoa(`${encodeURIComponent(client.id)}:${encodeURIComponent(secret)}`);
  context.learn(pair);
  return (_server, _client, _body, headers) => headers.set("authorization", `Basic ${pair}`);
}

export function secretMissing(context: Context): YardError {
  return new YardError(
    "CLIENT_SECRET_REQUIRED",
    `${context.label} needs its client secret`,
    secretAdvice(context),
  );
}

/** One request to the token endpoint, of any grant type. */
export async function requestTokens(
  context: Context,
  { server, client, resource, requestedScopes }: Parties,
  grantType: string,
  parameters: Record<string, string>,
  signal?: AbortSignal,
): Promise<Tokens> {
  const credentials = await credentialsOf(context, server, client);
  const what = grantType === "refresh_token" ? "the refresh" : "the token request";
  // We never use an ID token, and a fault in one must not cost a refresh token that has just rotated.
  const mend = ({ id_token: _unused, ...json }: Record<string, unknown>) => json;
  const sentAt = Date.now();
  const answer = await exchange(context, { what, signal, mend }, async (options) => {
    const body = { ...parameters, resource };
    const response = await oauth.genericTokenEndpointRequest(...credentials, grantType, body, options);
    const result = await oauth.processGenericTokenEndpointResponse(server, credentials[1], response);
    if (result.token_type !== "bearer" || !/^[\x20-\x7e]+$/.test(result.access_token)) {
      throw new Error("not a bearer token that a header can carry");
    }
    return result;
  });
  context.learn(answer.access_token, answer.refresh_token);
  // Some servers write 0 for a token that never expires. A 401 corrects us if it meant otherwise.
  const lifetime = (answer.expires_in ?? 0) * 1000;
  return {
    access: answer.access_token,
    refresh: answer.refresh_token,
    scopes: answer.scope ? splitScopes(answer.scope) : requestedScopes,
    obtainedAt: Date.now(),
    ...(lifetime > 0 && {
      expiresAt: sentAt + lifetime,
      refreshAt: sentAt + lifetime - Math.min(lifetime / 4, MAX_HEAD_START_MS),
    }),
  };
}

export function scopeParameter(scopes: string[]): Record<string, string> {
  return scopes.length > 0 ? { scope: scopes.join(" ") } : {};
}

/** Revokes the refresh token first: with most servers it takes the access token along. */
export async function revokeTokens(context: Context, signIn: ActiveSignIn, signal?: AbortSignal) {
  const credentials = await credentialsOf(context, signIn.server, signIn.client);
  const revoke = (token: string, kind: string) =>
    exchange(context, { what: "the revocation", signal }, (options) =>
      oauth.revocationRequest(...credentials, token, {
        ...options,
        additionalParameters: { token_type_hint: kind },
      }),
    );
  const { access, refresh } = signIn.tokens;
  if (refresh) await revoke(refresh, "refresh_token");
  await revoke(access, "access_token").catch((error) => {
    // A server need not be able to revoke access tokens. They are short-lived.
    if (!refresh) throw error;
  });
}
