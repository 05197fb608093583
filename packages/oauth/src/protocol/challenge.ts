import * as oauth from "oauth4webapi";
import { splitScopes } from "../context.js";

/** What a 401 or 403 asks for, in its `WWW-Authenticate` header. */
export interface Challenge {
  readonly isBearer?: boolean;
  readonly error?: string;
  readonly metadataUrl?: string;
  readonly scopes: string[];
}

export async function readChallenge({ status, headers }: Response): Promise<Challenge> {
  const header = { "www-authenticate": headers.get("www-authenticate") ?? "" };
  // oauth4webapi offers its header parser only through the errors of its response checks.
  const thrown = await oauth
    .processRevocationResponse(new Response(null, { status, headers: header }))
    .catch((error: unknown) => error);
  const all = thrown instanceof oauth.WWWAuthenticateChallengeError ? thrown.cause : [];
  const bearer = all.find(({ scheme }) => scheme === "bearer")?.parameters;
  return {
    isBearer: bearer !== undefined,
    error: bearer?.error,
    metadataUrl: bearer?.resource_metadata,
    scopes: splitScopes(bearer?.scope),
  };
}
