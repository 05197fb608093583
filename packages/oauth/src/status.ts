import type { Context } from "./context.js";
import { readGrant } from "./store/accounts.js";
import { canRenew, hasPassed, isActive, loadSignIn } from "./store/sign-ins.js";

/** What is stored for a server. It holds no secret, and finding it out sends nothing. */
export type SignInStatus =
  | { readonly state: "signed-out" }
  | {
      /** `expired` means that it cannot be renewed without signing in again. */
      readonly state: "signed-in" | "expired";
      readonly issuer: string;
      /** What the provider calls the person, such as an email address, if it has said. */
      readonly signedInAs: string | undefined;
      readonly scopes: readonly string[];
      /** Scopes that the server has asked for since. The next sign-in adds them. */
      readonly missingScopes: readonly string[];
      /** When the present access token ends, in milliseconds since 1970. */
      readonly expiresAt: number | undefined;
      readonly renewable: boolean;
    };

export async function readStatus(context: Context): Promise<SignInStatus> {
  const grant = await readGrant(context);
  const signIn = await loadSignIn(context, grant);
  if (!signIn) return { state: "signed-out" };
  const renewable = isActive(signIn) && canRenew(context, signIn);
  const wanted = context.configuredScopes ? [] : (grant.challenge?.scopes ?? []);
  return {
    state: renewable || (signIn.tokens && !hasPassed(signIn.tokens.expiresAt)) ? "signed-in" : "expired",
    issuer: signIn.server.issuer,
    signedInAs: signIn.tokens?.signedInAs,
    scopes: signIn.tokens?.scopes ?? [],
    missingScopes: wanted.filter((scope) => !signIn.requestedScopes.includes(scope)),
    expiresAt: signIn.tokens?.expiresAt,
    renewable,
  };
}
