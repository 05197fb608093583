import type { RemoteDefinition, ResolvedServer } from "@mcpyard/config";
import type { HostOptions } from "@mcpyard/core";
import { type ApprovedServer, assertApproved } from "@mcpyard/trust";
import type { Fetch } from "../options.js";
import { type AuthHost, actingFor, authOf, identifying, withoutSignIn } from "./server-auth.js";

/**
 * Wraps the `fetch` of a server's transport, to add and refresh its tokens. Where a person has to sign
 * in, it throws `AUTH_REQUIRED` with the command to run.
 */
export function authenticatingFetch(
  server: ApprovedServer,
  resolved: ResolvedServer,
  fetch: Fetch,
  host: AuthHost,
): Fetch {
  assertApproved(server);
  if (withoutSignIn(resolved)) return fetch;
  const acting = actingFor(server, resolved, host);
  const { origin } = new URL((resolved.definition as RemoteDefinition).url);
  // The transport's `fetch` may add the server's headers, which an authorization server must not see.
  const route = (url: string | URL, init?: RequestInit) =>
    (new URL(url).origin === origin ? fetch : acting.fetch)(url, init);
  return authOf(resolved, host, { ...acting, fetch: route }).fetch;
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
