// A sign-in whose redirect goes to a web application, and may arrive at any of its instances.

import { YardError } from "@mcpyard/core";
import * as oauth from "oauth4webapi";
import type { Context } from "../context.js";
import { redeemCode, requestCode } from "../protocol/authorization.js";
import { readGrant } from "../store/accounts.js";
import { keepPending, takePending } from "../store/pending.js";
import { replaceSignIn } from "../store/sign-ins.js";
import { secureUrl } from "../urls.js";
import { planAfterProbe } from "./plan.js";
import { dropRefusedScopes, resultOf, type SignInResult } from "./sign-in.js";

export async function beginSignIn(context: Context, signal?: AbortSignal): Promise<{ url: string }> {
  const { redirectUri } = context.options;
  if (!redirectUri)
    throw new YardError("OPTION_INVALID", "beginSignIn needs redirectUri, where the browser comes back to");
  secureUrl(redirectUri, "redirect URI");
  secureUrl(context.url, "server address");
  const plan = await planAfterProbe(context, await readGrant(context), signal);
  // A provider that has forgotten an earlier registration would say so only in the browser.
  const anew = { ...plan, earlier: undefined, isWeb: true };
  const { url, pending } = await requestCode(context, anew, redirectUri, oauth.generateRandomState());
  await keepPending(context, pending);
  return { url };
}

export async function finishSignIn(
  context: Context,
  redirect: string,
  signal?: AbortSignal,
): Promise<SignInResult> {
  const answer = URL.parse(redirect, "http://localhost")?.searchParams ?? new URLSearchParams();
  const pending = await takePending(context, answer.get("state"));
  if (!pending) {
    throw new YardError("REDIRECT_INVALID", `No sign-in to ${context.label} is waiting for this redirect`, {
      hint: "It was begun by another user, is over ten minutes old, or was used already. Begin again.",
    });
  }
  const signIn = await redeemCode(context, pending, answer, signal).catch((error) =>
    dropRefusedScopes(context, error),
  );
  await context.storage.lock(() => replaceSignIn(context, signIn));
  return resultOf("signed-in", signIn);
}
