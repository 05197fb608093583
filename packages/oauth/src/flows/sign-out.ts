import { errorMessage, printable } from "@mcpyard/core";
import type { Context } from "../context.js";
import { revokeTokens } from "../protocol/tokens.js";
import { emptyAccount } from "../store/account.js";
import { changeAccount, noteNeighbours, readGrant } from "../store/accounts.js";
import { pendingKey } from "../store/pending.js";
import { type ActiveSignIn, isActive, loadSignIn } from "../store/sign-ins.js";
import { leaveShared, slotsOf } from "../store/slots.js";

/** The tokens are forgotten in every case. `forgotten` means that the server has not revoked them. */
export type SignOutResult =
  | { readonly outcome: "not-signed-in" | "revoked" }
  | { readonly outcome: "forgotten"; readonly reason: string };

/** Ends the entry's sign-ins under every set of scopes, so that editing them leaves none behind. */
export async function signOut(context: Context, signal?: AbortSignal): Promise<SignOutResult> {
  const { storage, options } = context;
  const { owner } = options;
  if (options.store || options.user) await storage.secrets.delete(pendingKey(context));
  if (!(await storage.read())) return { outcome: "not-signed-in" };
  const ended: ActiveSignIn[] = [];
  let reason: string | undefined;
  await storage.lock(async () => {
    // A renamed entry finds its sign-in here.
    await readGrant(context);
    await noteNeighbours(context);
    const account = (await storage.read()) ?? emptyAccount();
    for (const [, grant] of slotsOf(account, owner)) {
      if (leaveShared(account, grant, owner)) {
        const others = new Set(grant.owners?.map(({ name }) => `"${printable(name)}"`));
        if (grant.id) reason = `They are still used by ${[...others].join(" and ")}`;
        continue;
      }
      const signIn = await loadSignIn(context, grant);
      if (isActive(signIn)) ended.push(signIn);
      else if (grant.id) reason = "The tokens could not be read from the credential store";
      if (grant.key) await storage.secrets.delete(grant.key);
    }
    await changeAccount(context, (stored) => {
      for (const [slot, grant] of slotsOf(stored, owner))
        if (!leaveShared(stored, grant, owner)) delete stored.grants[slot];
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
