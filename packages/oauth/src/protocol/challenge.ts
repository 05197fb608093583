import { splitScopes } from "../context.js";
import type { HttpAnswer } from "../request.js";

/** What a 401 or 403 asks for, in its `WWW-Authenticate` header. */
export interface Challenge {
  /** Whether it names a scheme that a sign-in can satisfy. */
  readonly isOAuth?: boolean;
  /** Whether it offers DPoP and no bearer tokens. */
  readonly needsDpop?: boolean | undefined;
  readonly error?: string | undefined;
  readonly metadataUrl?: string | undefined;
  readonly scopes: string[];
}

/** A scheme or a parameter. Servers leave out quotes and commas, so the standard's grammar would miss many. */
const PART = /(?<![\w-])([\w-]+)(?:\s?=\s?(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|([^\s,]*)))?/g;

/** `undefined` unless the response is a 401, or a 403 with an OAuth challenge. */
export function readChallenge({ status, headers }: HttpAnswer): Challenge | undefined {
  if (status !== 401 && status !== 403) return undefined;
  // AWS API Gateway renames the header.
  const header = ["www-authenticate", "x-amzn-remapped-www-authenticate"].flatMap(
    (name) => headers.get(name) ?? [],
  );
  const schemes = parseSchemes(header.join(", "));
  const [bearer, dpop] = [schemes.get("bearer"), schemes.get("dpop")];
  if (status === 403 && !bearer && !dpop) return undefined;
  const read = (name: string) => bearer?.get(name) ?? dpop?.get(name);
  return {
    isOAuth: !!(bearer ?? dpop),
    needsDpop: dpop && !bearer,
    error: read("error"),
    metadataUrl: read("resource_metadata"),
    scopes: splitScopes(read("scope")),
  };
}

function parseSchemes(header: string): Map<string, Map<string, string>> {
  const schemes = new Map<string, Map<string, string>>();
  let current = "bearer";
  for (const { 1: word = "", 2: quoted, 3: single, 4: bare, index } of header.matchAll(PART)) {
    const value = quoted?.replace(/\\(.)/g, "$1") ?? single ?? bare;
    if (value === undefined && /^$|,\s*$/.test(header.slice(Math.max(index - 8, 0), index)))
      current = word.toLowerCase();
    const parameters = schemes.get(current) ?? new Map();
    if (value !== undefined) parameters.set(word.toLowerCase(), value);
    schemes.set(current, parameters);
  }
  return schemes;
}
