import { channel } from "node:diagnostics_channel";
import { errorCode, errorMessage, explainError, YardError } from "@mcpyard/core";
import type { Context } from "../context.js";
import { isRefusal, loginAdvice } from "../errors.js";
import type { Challenge } from "../protocol/challenge.js";
import { openingParameters, scopeParameter } from "../protocol/parameters.js";
import { requestTokens } from "../protocol/tokens.js";
import type { Grant } from "../store/account.js";
import { readGrant } from "../store/accounts.js";
import {
  type ActiveSignIn,
  canRenew,
  hasPassed,
  isActive,
  loadSignIn,
  replaceSignIn,
  saveSignIn,
  type Tokens,
} from "../store/sign-ins.js";
import { clientCredentialsFlow } from "./client-credentials.js";
import { planSignIn } from "./plan.js";

/** The standard's word, then GitHub's, Slack's and Atlassian's. */
const TOKEN_IS_DEAD =
  /^(invalid_grant|bad_refresh_token|invalid_refresh_token|token_revoked)\b|^unauthorized_client \(refresh_token is invalid/;

/** Tells the program of each refresh, so that it can put off its exit until `finished` resolves. */
const refreshes = channel("oauth.refresh");

/**
 * A sign-in that is newer than `stale`, or `undefined` if the person has signed out. The read, the
 * redemption and the save are one step under the lock, so a rotating token is redeemed only once.
 * It takes no signal: once the request is out, its answer holds the only valid refresh token.
 */
export function renew(context: Context, stale: ActiveSignIn | undefined, challenge: Challenge | undefined) {
  return context.storage.lock(async (): Promise<ActiveSignIn | undefined> => {
    const grant = await readGrant(context);
    const stored = await loadSignIn(context, grant);
    const isSame = stale !== undefined && stored?.id === stale.id;
    // Memory is ahead of the store after a save that failed.
    const latest = isSame && stale.serial > stored.serial ? stale : stored;
    if (isActive(latest)) {
      const isNewer = !isSame || latest.serial > stale.serial;
      if (isNewer && !hasPassed(latest.tokens.expiresAt)) return latest;
      if (!canRenew(context, latest)) return latest;
      const refreshing = refresh(context, grant, latest).catch((error) =>
        afterFailure(context, grant, latest, error),
      );
      refreshes.publish({ finished: Promise.allSettled([refreshing]).then(() => {}) });
      return refreshing;
    }
    if (context.options.grant !== "client_credentials" || !challenge) return undefined;
    const signIn = await clientCredentialsFlow(context, await planSignIn(context, challenge, stored));
    await replaceSignIn(context, signIn);
    return signIn;
  });
}

async function requestRenewal(context: Context, signIn: ActiveSignIn): Promise<Tokens> {
  const { requestedScopes, tokens } = signIn;
  if (!tokens.refresh || context.options.grant === "client_credentials")
    return requestTokens(context, signIn, "client_credentials", openingParameters(context, requestedScopes));
  const parameters = { refresh_token: tokens.refresh };
  const parties = { ...signIn, requestedScopes: tokens.scopes };
  return requestTokens(context, parties, "refresh_token", parameters).catch((error) => {
    // Entra can need the scopes again, where other providers refuse a refresh that names them.
    const wantsScopes =
      isRefusal(error, "invalid_request", "invalid_scope") && /AADSTS90009\b|scope/i.test(error.detail);
    if (!wantsScopes || requestedScopes.length === 0) throw error;
    return requestTokens(context, parties, "refresh_token", {
      ...parameters,
      ...scopeParameter(requestedScopes),
    });
  });
}

async function refresh(context: Context, grant: Grant, signIn: ActiveSignIn): Promise<ActiveSignIn> {
  const tokens = await requestRenewal(context, signIn);
  tokens.refresh ??= signIn.tokens.refresh;
  tokens.signedInAs = signIn.tokens.signedInAs ?? tokens.signedInAs;
  const next = { ...signIn, serial: signIn.serial + 1, tokens };
  await saveSignIn(context, grant, next).catch((error) =>
    context.host.logger.warn(`The new token for ${context.label} is in memory only: ${explainError(error)}`),
  );
  return next;
}

async function afterFailure(
  context: Context,
  grant: Grant,
  signIn: ActiveSignIn,
  cause: unknown,
): Promise<never> {
  if (!isRefusal(cause)) {
    if (errorCode(cause)?.startsWith("CLIENT_SECRET")) throw cause;
    throw new YardError("REFRESH_FAILED", `The token could not be refreshed. ${errorMessage(cause)}`, {
      cause,
      hint: "You are still signed in. Try again shortly; if it lasts, sign in again.",
    });
  }
  if (context.options.grant === "client_credentials") throw cause;
  // Only these show that the token is dead. A configured client's refusal may be a mistyped secret.
  const { registration } = signIn.client;
  const clientIsGone = registration !== undefined && cause.reason === "invalid_client";
  if (TOKEN_IS_DEAD.test(cause.detail) || clientIsGone) {
    const client = clientIsGone ? { id: signIn.client.id, method: "none" as const } : signIn.client;
    const { refresh: _dead, ...tokens } = signIn.tokens;
    const usable = hasPassed(tokens.expiresAt) ? undefined : tokens;
    await saveSignIn(context, grant, { ...signIn, client, serial: signIn.serial + 1, tokens: usable });
  }
  throw new YardError("AUTH_REQUIRED", cause.message, { cause, ...loginAdvice(context, cause.advice) });
}
