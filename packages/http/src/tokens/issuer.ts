// Finding an issuer's keys, and checking a signed token against them. Loaded only where there is an issuer.
import { errorMessage, isRecord, printable } from "@mcpyard/core";
import { readRequestBody } from "@modelcontextprotocol/server";
import { createRemoteJWKSet, customFetch, errors, type JWTPayload, jwtVerify } from "jose";
import { isSecure, withoutEndSlash } from "./urls.js";

const TIMEOUT_MS = 5_000;
const MAX_DOCUMENT_BYTES = 1024 * 1024;
/** A token with an unknown key makes us fetch the keys again, but no more often than this. */
const KEYS_COOLDOWN_MS = 1_000;
/** For an issuer whose clock is ahead of ours. */
const CLOCK_SKEW_S = 60;

export type Fetch = (url: string, init: RequestInit) => Promise<Response>;

export interface Issuer {
  /** As it spells itself. */
  readonly id: string;
  /** The token's claims, or why it is refused. Rejects if the keys cannot be fetched. */
  verify(token: string, audience: string[]): Promise<JWTPayload | string>;
}

export async function discoverIssuer(given: string, fetch: Fetch): Promise<Issuer> {
  const bounded: Fetch = async (url, init) => {
    const response = await fetch(url, {
      ...init,
      redirect: "manual",
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    const read = await readRequestBody(response as unknown as Request, MAX_DOCUMENT_BYTES);
    if (read.tooLarge) throw new Error(`${url} answered with more than 1 MiB`);
    if (response.status !== 200) throw new Error(`${url} answered ${response.status}`);
    return new Response(read.text);
  };
  const { id, keysUrl } = await readMetadata(given, bounded);
  const keys = createRemoteJWKSet(keysUrl, { [customFetch]: bounded, cooldownDuration: KEYS_COOLDOWN_MS });
  return {
    id,
    async verify(token, audience) {
      const options = { issuer: id, audience, requiredClaims: ["exp", "sub"], clockTolerance: CLOCK_SKEW_S };
      try {
        return (await jwtVerify(token, keys, options)).payload;
      } catch (error) {
        if (!(error instanceof errors.JOSEError) || KEYS_FAULTS.has(error.code)) throw error;
        return reasonOf(error);
      }
    },
  };
}

const KEYS_FAULTS = new Set([errors.JOSEError.code, errors.JWKSInvalid.code, errors.JWKSTimeout.code]);

const WRONG_CLAIMS = new Map([
  ["exp", "The token has expired, or never does"],
  ["nbf", "The token is not valid yet"],
  ["aud", "The token is for another audience"],
  ["iss", "The token is from another issuer"],
  ["sub", "The token has no subject"],
]);

function reasonOf(error: errors.JOSEError): string {
  return WRONG_CLAIMS.get((error as { claim?: string }).claim ?? "") ?? "The issuer did not sign the token";
}

/** In the order that MCP's clients try them. */
async function readMetadata(given: string, fetch: Fetch): Promise<{ id: string; keysUrl: URL }> {
  const { origin, pathname } = new URL(given);
  const path = withoutEndSlash(pathname);
  const faults: string[] = [];
  for (const url of new Set([
    `${origin}/.well-known/oauth-authorization-server${path}`,
    `${origin}/.well-known/openid-configuration${path}`,
    `${origin}${path}/.well-known/openid-configuration`,
  ])) {
    try {
      const metadata: unknown = await (await fetch(url, { headers: { accept: "application/json" } })).json();
      const { issuer: id, jwks_uri: keys } = isRecord(metadata) ? metadata : {};
      if (typeof id !== "string" || withoutEndSlash(id) !== withoutEndSlash(given))
        faults.push(`${url} is of the issuer ${`${id}`.slice(0, 200)}`);
      else if (typeof keys !== "string" || !isSecure(keys)) faults.push(`${url} has no https jwks_uri`);
      else return { id, keysUrl: new URL(keys) };
    } catch (error) {
      faults.push(errorMessage((error as Error).cause ?? error));
    }
  }
  throw new Error(printable([...new Set(faults)].join("; ")));
}
