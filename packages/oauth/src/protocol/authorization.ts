// The two halves of the authorization code grant, with PKCE. They may run in different processes.

import { YardError } from "@mcpyard/core";
import * as oauth from "oauth4webapi";
import { type Context, OFFLINE } from "../context.js";
import { Refusal, setting } from "../errors.js";
import type { Pending } from "../store/pending.js";
import type { ActiveSignIn } from "../store/sign-ins.js";
import { showUrl } from "../urls.js";
import { obtainClient, type Plan } from "./client.js";
import { checkedUrl } from "./http.js";
import { openingParameters, resourceParameter } from "./parameters.js";
import { obtainSignIn, partiesOf } from "./tokens.js";

/** The address for the person to open, and what is needed to redeem the answer. */
export async function requestCode(context: Context, plan: Plan, redirectUri: string, state: string) {
  const { server, scopes, resource } = plan;
  const url = authorizationEndpoint(context, plan);
  const usual = { ...resourceParameter(context, resource), ...refreshTokenParameters(url, scopes) };
  const opening = openingParameters(context, scopes, usual);
  const client = await obtainClient(context, plan, redirectUri);
  const verifier = oauth.generateRandomCodeVerifier();
  const query = {
    response_type: "code",
    client_id: client.id,
    redirect_uri: redirectUri,
    state,
    code_challenge: await oauth.calculatePKCECodeChallenge(verifier),
    code_challenge_method: "S256",
    ...opening,
  };
  for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
  const sendsIssuer = server.authorization_response_iss_parameter_supported;
  const pending: Pending = { parties: partiesOf(plan, client), state, verifier, redirectUri, sendsIssuer };
  return { url: url.href, pending };
}

export async function redeemCode(
  context: Context,
  pending: Pending,
  answer: URLSearchParams,
  signal: AbortSignal | undefined,
): Promise<ActiveSignIn> {
  const code = readCode(context, pending, answer);
  context.learn(code, pending.verifier);
  const proof = { code, code_verifier: pending.verifier, redirect_uri: pending.redirectUri };
  return obtainSignIn(context, pending.parties, "authorization_code", proof, signal);
}

function refreshTokenParameters({ hostname }: URL, scopes: string[]): Record<string, string> {
  if (hostname === "accounts.google.com") return { access_type: "offline", prompt: "consent" };
  // Entra needs no prompt, and with one it stops everyone whose administrator consented for them.
  if (/^login\.microsoftonline\.(com|us)$/.test(hostname)) return {};
  // Other OpenID providers ignore `offline_access` without it.
  return scopes.includes(OFFLINE) ? { prompt: "consent" } : {};
}

function authorizationEndpoint(context: Context, { server }: Plan): URL {
  const unsupported = (lack: string, hint: string) =>
    new YardError("AUTH_UNSUPPORTED", `The authorization server of ${context.label} ${lack}`, { hint });
  if (!server.authorization_endpoint) {
    throw unsupported(
      "offers no sign-in for people",
      'For a machine client, set oauth.grant to "client_credentials".',
    );
  }
  const url = checkedUrl(context, server.authorization_endpoint, "authorization endpoint");
  checkedUrl(context, server.token_endpoint, "token endpoint");
  if (context.options.assumePkce || server.code_challenge_methods_supported?.includes("S256")) return url;
  throw unsupported(
    "does not advertise PKCE with S256, which MCP requires",
    `If it has S256 all the same, as Entra and Cognito do, set ${setting("assumePkce", true)}.`,
  );
}

function readCode(context: Context, { parties, state, sendsIssuer }: Pending, answer: URLSearchParams) {
  const { server, client, requestedScopes } = parties;
  // Entra's metadata for many tenants has this in place of the one that answers.
  const tenant = /\/([\da-f]{8}-[\da-f-]{27})(\/|$)/.exec(answer.get("iss") ?? "")?.[1];
  const issuer = tenant ? server.issuer.replace("{tenantid}", tenant) : server.issuer;
  const expected = { issuer, authorization_response_iss_parameter_supported: sendsIssuer };
  let code: string | null = null;
  try {
    code = oauth.validateAuthResponse(expected, { client_id: client.id }, answer, state).get("code");
  } catch (error) {
    // `iss` is checked first, so another issuer's error text is never shown.
    if (error instanceof oauth.AuthorizationResponseError) {
      throw new Refusal(context, "the sign-in", error.error, error.error_description, requestedScopes);
    }
  }
  if (code) return code;
  throw new YardError(
    "AUTH_RESPONSE_INVALID",
    `The browser's answer was discarded: it is not a valid one from ${showUrl(server.issuer)}`,
    { hint: 'Its "iss" must be exactly that issuer, and it must hold one "code". Nothing was sent on.' },
  );
}
