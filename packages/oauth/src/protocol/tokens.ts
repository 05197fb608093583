import * as oauth from "oauth4webapi";
import type { Context } from "../context.js";
import type { ActiveSignIn, Client, Parties, Tokens } from "../store/sign-ins.js";
import type { Plan } from "./client.js";
import { asClient, type Proof, proofOf } from "./client-auth.js";
import { dpopHandle, withNonce } from "./dpop.js";
import { exchange } from "./http.js";
import { resourceParameter } from "./parameters.js";
import { grantedScopes, mendTokenAnswer } from "./token-answer.js";

const MAX_HEAD_START_MS = 60_000;

interface TokenRequest {
  readonly grantType: string;
  readonly parameters: Record<string, string>;
  readonly signal?: AbortSignal | undefined;
}

export function partiesOf({ server, resource, scopes, dpopKey }: Plan, client: Client): Parties {
  const { issuer, token_endpoint, revocation_endpoint } = server;
  return {
    server: { issuer, token_endpoint, revocation_endpoint },
    resource,
    client,
    requestedScopes: scopes,
    dpopKey,
  };
}

/** The first token request of a sign-in, of any grant type. */
export async function obtainSignIn(
  context: Context,
  parties: Parties,
  grantType: string,
  parameters: Record<string, string>,
  signal?: AbortSignal,
): Promise<ActiveSignIn> {
  const { client, result: tokens } = await asClient(context, parties.client, (_, proof) =>
    askForTokens(context, parties, proof, { grantType, parameters, signal }),
  );
  return { ...parties, client, tokens, id: crypto.randomUUID(), serial: 0 };
}

/** A later token request, by a client that the provider has accepted before. */
export async function requestTokens(
  context: Context,
  parties: Parties,
  grantType: string,
  parameters: Record<string, string>,
): Promise<Tokens> {
  return askForTokens(context, parties, await proofOf(context, parties.client), { grantType, parameters });
}

async function askForTokens(
  context: Context,
  { server, client, resource, requestedScopes: scopes, dpopKey }: Parties,
  proof: Proof,
  { grantType, parameters, signal }: TokenRequest,
): Promise<Tokens> {
  const what = grantType === "refresh_token" ? "the refresh" : "the token request";
  const who = { client_id: client.id };
  const body = { ...resourceParameter(context, resource), ...parameters };
  const DPoP = await dpopHandle(context, dpopKey);
  const sentAt = Date.now();
  const answer = await exchange(context, { what, signal, scopes, mend: mendTokenAnswer }, (options) =>
    withNonce(async () => {
      const sending = [server, who, proof(server.token_endpoint), grantType, body] as const;
      const response = await oauth.genericTokenEndpointRequest(...sending, { ...options, DPoP });
      const result = await oauth.processGenericTokenEndpointResponse(server, who, response);
      if (!/^[\x20-\x7e]+$/.test(result.access_token)) throw new Error("not a token that a header can carry");
      if (result.token_type === "dpop" && !DPoP) throw new Error("a DPoP token, which was not asked for");
      return result;
    }),
  );
  context.learn(answer.access_token, answer.refresh_token);
  const lifetime = (answer.expires_in ?? 0) * 1000;
  return {
    access: answer.access_token,
    refresh: answer.refresh_token,
    scopes: grantedScopes(answer.scope, scopes),
    obtainedAt: Date.now(),
    isBound: answer.token_type === "dpop" || undefined,
    signedInAs: answer.signed_in_as as string | undefined,
    ...(lifetime > 0 && {
      expiresAt: sentAt + lifetime,
      refreshAt: sentAt + lifetime - Math.min(lifetime / 4, MAX_HEAD_START_MS),
    }),
  };
}

/** Revokes the refresh token first: with most servers it takes the access token along. */
export async function revokeTokens(context: Context, signIn: ActiveSignIn, signal?: AbortSignal) {
  const { server, client, tokens } = signIn;
  const proof = (await proofOf(context, client))(server.revocation_endpoint);
  const revoke = (token: string, kind: string) =>
    exchange(context, { what: "the revocation", signal }, (options) =>
      oauth.revocationRequest(server, { client_id: client.id }, proof, token, {
        ...options,
        additionalParameters: { token_type_hint: kind },
      }),
    );
  const { access, refresh } = tokens;
  if (refresh) await revoke(refresh, "refresh_token");
  await revoke(access, "access_token").catch((error) => {
    // A server need not be able to revoke access tokens. They are short-lived.
    if (!refresh) throw error;
  });
}
