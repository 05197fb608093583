import { channel } from "node:diagnostics_channel";
import { errorCode, errorMessage, explainError, YardError } from "@mcpyard/core";
import type { Context } from "../context.js";
import { isRefusal, loginAdvice } from "../errors.js";
import type { Challenge } from "../protocol/challenge.js";
import { requestTokens, scopeParameter } from "../protocol/tokens.js";
import { withAccountLock } from "../store/accounts.js";
import {
  type ActiveSignIn,
  canRenew,
  hasPassed,
  isActive,
  loadSignIn,
  replaceSignIn,
  saveSignIn,
} from "../store/sign-ins.js";
import { clientCredentialsFlow } from "./client-credentials.js";
import { planSignIn } from "./plan.js";

/** Tells the program of each refresh, so that it can put off its exit until `finished` resolves. */
const refreshes = channel("oauth.refresh");

/**
 * A sign-in that is newer than `stale`, or `undefined` if the person has signed out. The read, the
 * redemption and the save are one step under the lock, so a rotating token is redeemed only once.
 * It takes no signal: once the request is out, its answer holds the only valid refresh token.
 */
export function renew(context: Context, stale: ActiveSignIn | undefined, challenge: Challenge | undefined) {
  return withAccountLock(context, async (): Promise<ActiveSignIn | undefined> => {
    const stored = await loadSignIn(context);
    const isSame = stale !== undefined && stored?.id === stale.id;
    // Memory is ahead of the store after a save that failed.
    const latest = isSame && stale.serial > stored.serial ? stale : stored;
    if (isActive(latest)) {
      const isNewer = !isSame || latest.serial > stale.serial;
      if (isNewer && !hasPassed(latest.tokens.expiresAt)) return latest;
      if (!canRenew(context, latest)) return latest;
      const refreshing = refresh(context, latest).catch((error) => afterFailure(context, latest, error));
      refreshes.publish({ finished: Promise.allSettled([refreshing]).then(() => {}) });
      return refreshing;
    }
    if (context.options.grant !== "client_credentials" || !challenge) return undefined;
    const signIn = await clientCredentialsFlow(context, await planSignIn(context, challenge, stored));
    await replaceSignIn(context, signIn);
    return signIn;
  });
}

async function refresh(context: Context, signIn: ActiveSignIn): Promise<ActiveSignIn> {
  const { refresh: token, scopes } = signIn.tokens;
  const tokens =
    token && context.options.grant !== "client_credentials"
      ? await requestTokens(context, { ...signIn, requestedScopes: scopes }, "refresh_token", {
          refresh_token: token,
        })
      : await requestTokens(context, signIn, "client_credentials", scopeParameter(signIn.requestedScopes));
  const next = {
    ...signIn,
    serial: signIn.serial + 1,
    tokens: { ...tokens, refresh: tokens.refresh ?? token },
  };
  await saveSignIn(context, next).catch((error) =>
    context.host.logger.warn(`The new token for ${context.label} is in memory only: ${explainError(error)}`),
  );
  return next;
}

async function afterFailure(context: Context, signIn: ActiveSignIn, cause: unknown): Promise<never> {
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
  if (cause.reason === "invalid_grant" || clientIsGone) {
    const client = clientIsGone ? { id: signIn.client.id, method: "none" as const } : signIn.client;
    const { refresh: _dead, ...tokens } = signIn.tokens;
    const usable = hasPassed(tokens.expiresAt) ? undefined : tokens;
    await saveSignIn(context, { ...signIn, client, serial: signIn.serial + 1, tokens: usable });
  }
  throw new YardError("AUTH_REQUIRED", cause.message, { cause, ...loginAdvice(context, cause.advice) });
}
