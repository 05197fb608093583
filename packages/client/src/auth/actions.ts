import { type ResolvedServer, resolveServer } from "@mcpyard/config";
import { YardError } from "@mcpyard/core";
import type { SignInOptions, SignInResult, SignInStatus, SignOutResult } from "@mcpyard/oauth";
import { type ApprovedServer, assertApproved } from "@mcpyard/trust";
import { quoted } from "../errors.js";
import { resolveAddress } from "./address.js";
import { type AuthHost, actingFor, authOf, identifying, withoutSignIn } from "./server-auth.js";

/** How to sign in to a configured server. */
export interface ServerSignInOptions extends AuthHost, SignInOptions {
  /** The secret of the entry's `oauth.clientId`. It is stored first, and implies `force`. */
  clientSecret?: string;
}

/** Signs in, unless the server accepts the stored sign-in. Throws `SIGN_IN_UNUSED` if the entry has none. */
export async function signIn(
  server: ApprovedServer,
  options: ServerSignInOptions = {},
): Promise<SignInResult> {
  assertApproved(server);
  const resolved = await resolveServer(server, options);
  const unused = (reason: string) =>
    new YardError("SIGN_IN_UNUSED", `${quoted(server.name)} does not sign in: ${reason}`);
  const reason = withoutSignIn(resolved);
  if (reason) throw unused(reason);
  const acting = actingFor(server, resolved, options);
  if ((await acting.headers(options.signal)).has("authorization"))
    throw unused("its headersHelper prints an Authorization header");
  const auth = authOf(resolved, options, acting);
  const { clientSecret } = options;
  if (clientSecret !== undefined) await auth.storeClientSecret(clientSecret);
  return auth.signIn({ ...options, force: options.force || clientSecret !== undefined });
}

/** Forgets the server's tokens, and has them revoked. Entries of its name and URL in other projects share them. */
export async function signOut(
  server: ApprovedServer,
  options: AuthHost & { signal?: AbortSignal } = {},
): Promise<SignOutResult> {
  assertApproved(server);
  if (server.definition.type === "stdio") return { outcome: "not-signed-in" };
  const resolved = await resolveLeniently(server, options);
  return authOf(resolved, options, actingFor(server, resolved, options)).signOut(options);
}

/** What is stored for the server. It sends nothing. An entry that does not sign in is `signed-out`. */
export async function signInStatus(server: ApprovedServer, options: AuthHost = {}): Promise<SignInStatus> {
  assertApproved(server);
  if (server.definition.type === "stdio") return { state: "signed-out" };
  const resolved = await resolveLeniently(server, options);
  return withoutSignIn(resolved)
    ? { state: "signed-out" }
    : authOf(resolved, options, identifying(server, options)).status();
}

function resolveLeniently(server: ApprovedServer, host: AuthHost): Promise<ResolvedServer> {
  return resolveServer(server, host).catch(() => resolveAddress(server, host));
}
