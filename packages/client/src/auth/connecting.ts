import type { ResolvedServer } from "@mcpyard/config";
import type { HostOptions } from "@mcpyard/core";
import type { Auth } from "@mcpyard/oauth";
import { type ApprovedServer, assertApproved } from "@mcpyard/trust";
import { type AuthHost, actingFor, authOf, identifying, withoutSignIn } from "./server-auth.js";

/** The sign-in by which a connection adds and refreshes its tokens, if the entry signs in at all. */
export function connectingAuth(
  server: ApprovedServer,
  resolved: ResolvedServer,
  host: AuthHost,
): Auth | undefined {
  assertApproved(server);
  return withoutSignIn(resolved) ? undefined : authOf(resolved, host, actingFor(server, resolved, host));
}

/** No secret. It changes with each sign-in but not with a refresh, and never opens the keychain. */
export async function signedInIdentity(
  resolved: ResolvedServer,
  host: HostOptions,
  server: ApprovedServer,
): Promise<string | undefined> {
  if (withoutSignIn(resolved)) return undefined;
  try {
    return authOf(resolved, host, identifying(server, host)).identity();
  } catch {
    // With a damaged store no token is sent either. A server that wants one gets the damage reported.
    return undefined;
  }
}
