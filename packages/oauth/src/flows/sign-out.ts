import { errorMessage } from "@mcpyard/core";
import { openCredentialStore } from "@mcpyard/core/credentials";
import type { Context } from "../context.js";
import { revokeTokens } from "../protocol/tokens.js";
import { readAccount, updateAccount, withAccountLock } from "../store/accounts.js";
import { type ActiveSignIn, isActive, loadSignIn } from "../store/sign-ins.js";

/** The tokens are forgotten in every case. `forgotten` means that the server has not revoked them. */
export type SignOutResult =
  | { readonly outcome: "not-signed-in" | "revoked" }
  | { readonly outcome: "forgotten"; readonly reason: string };

/** Ends the account's sign-ins under every set of scopes, so that editing them leaves none behind. */
export async function signOut(context: Context, signal?: AbortSignal): Promise<SignOutResult> {
  if (!readAccount(context)) return { outcome: "not-signed-in" };
  const ended: ActiveSignIn[] = [];
  let reason: string | undefined;
  await withAccountLock(context, async () => {
    for (const grant of Object.values(readAccount(context)?.grants ?? {})) {
      const signIn = await loadSignIn(context, grant);
      if (isActive(signIn)) ended.push(signIn);
      else if (grant.id) reason = "The tokens could not be read from the credential store";
      if (grant.key) await openCredentialStore(context.host).delete(grant.key);
    }
    await updateAccount(context, (account) => {
      account.grants = {};
    });
  });
  for (const signIn of ended) {
    try {
      if (signIn.server.revocation_endpoint) await revokeTokens(context, signIn, signal);
      else reason = "The authorization server offers no revocation";
    } catch (error) {
      reason = errorMessage(error);
    }
  }
  if (reason) return { outcome: "forgotten", reason };
  return { outcome: ended.length > 0 ? "revoked" : "not-signed-in" };
}
