import { explainError, untilAborted, YardError } from "@mcpyard/core";
import * as oauth from "oauth4webapi";
import type { Context } from "../context.js";
import { Refusal } from "../errors.js";
import { obtainClient, type Plan } from "../protocol/client.js";
import { checkedUrl } from "../protocol/http.js";
import { newSignIn, partiesOf, requestTokens, scopeParameter } from "../protocol/tokens.js";
import type { ActiveSignIn, Client } from "../store/sign-ins.js";
import { showUrl } from "../urls.js";
import { openCallback } from "./callback.js";
import type { Present } from "./prompt.js";

interface Steps {
  present: Present;
  /** Runs before the browser is told of success. */
  save(signIn: ActiveSignIn, port: number | undefined): Promise<unknown>;
  lastPort: number | undefined;
}

/** The authorization code grant, with PKCE. */
export async function browserFlow(context: Context, plan: Plan, steps: Steps): Promise<ActiveSignIn> {
  const { server, scopes, resource, signal } = plan;
  const url = authorizationEndpoint(context, plan);
  const [state, verifier] = [oauth.generateRandomState(), oauth.generateRandomCodeVerifier()];
  const callback = await openCallback(context, state, steps.lastPort);
  const { redirectUri, paste } = callback;
  try {
    const client = await obtainClient(context, plan, redirectUri);
    const query = {
      response_type: "code",
      client_id: client.id,
      redirect_uri: redirectUri,
      state,
      code_challenge: await oauth.calculatePKCECodeChallenge(verifier),
      code_challenge_method: "S256",
      resource,
      ...scopeParameter(scopes),
      // OpenID providers ignore `offline_access` without it.
      ...(scopes.includes("offline_access") && { prompt: "consent" }),
    };
    for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
    signal?.throwIfAborted();
    const deviceAvailable = server.device_authorization_endpoint !== undefined;
    const shown = steps.present({ kind: "browser", url: url.href, redirectUri, deviceAvailable, paste });
    const answer = await untilAborted(Promise.race([callback.answer, shown]), signal);

    const code = readCode(context, plan, client, answer, state);
    context.learn(code, verifier);
    const parties = partiesOf(plan, client);
    const proof = { code, code_verifier: verifier, redirect_uri: redirectUri };
    const signIn = newSignIn(
      parties,
      await requestTokens(context, parties, "authorization_code", proof, signal),
    );
    await steps.save(signIn, callback.port);
    await callback.close({
      ok: true,
      text: `You are signed in to ${context.label}. You can close this tab.`,
    });
    return signIn;
  } catch (error) {
    await callback.close({ ok: false, text: explainError(error, context.host.app) });
    throw error;
  }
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
  if (server.code_challenge_methods_supported?.includes("S256")) return url;
  throw unsupported(
    "does not advertise PKCE with S256, which MCP requires",
    "Ask its operator to list S256 in code_challenge_methods_supported.",
  );
}

function readCode(
  context: Context,
  { server }: Plan,
  client: Client,
  answer: URLSearchParams,
  state: string,
) {
  let code: string | null = null;
  try {
    code = oauth.validateAuthResponse(server, { client_id: client.id }, answer, state).get("code");
  } catch (error) {
    // `iss` is checked first, so another issuer's error text is never shown.
    if (error instanceof oauth.AuthorizationResponseError) {
      throw new Refusal(context, "the sign-in", error.error, error.error_description);
    }
  }
  if (code) return code;
  throw new YardError(
    "AUTH_RESPONSE_INVALID",
    `The browser's answer was discarded: it is not a valid one from ${showUrl(server.issuer)}`,
    { hint: 'Its "iss" must be exactly that issuer, and it must hold one "code". Nothing was sent on.' },
  );
}
