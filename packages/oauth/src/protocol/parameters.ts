import { mapValues, printable, YardError } from "@mcpyard/core";
import type { Context } from "../context.js";

type Parameters = Record<string, string>;

/** What protects the sign-in, or could stand in for it, is not the entry's to set. */
const RESERVED =
  /^(state|redirect_uri|response_(type|mode)|code_challenge(_method)?|client_(id|secret|assertion(_type)?)|grant_type|request(_uri)?)$/i;

export function scopeParameter(scopes: string[]): Parameters {
  return scopes.length > 0 ? { scope: scopes.join(" ") } : {};
}

/** The entry's setting counts even for a stored sign-in, since a provider may object only to the refresh. */
export function resourceParameter({ options }: Context, discovered: string): Parameters {
  const resource = options.resource ?? discovered;
  // A variable can only give it as text.
  const isLeftOut = !resource || resource === "false" || options.authorizationParams?.resource === "";
  return isLeftOut ? {} : { resource };
}

/** The parameters of the request that begins a sign-in: the usual ones, with the entry's own over them. */
export function openingParameters(
  { options }: Context,
  scopes: string[],
  usual: Parameters = {},
): Parameters {
  const own = mapValues(options.authorizationParams ?? {}, String);
  const reserved = Object.keys(own).find((name) => RESERVED.test(name));
  if (reserved) {
    throw new YardError("OPTION_INVALID", `oauth.authorizationParams may not set "${printable(reserved)}"`, {
      hint: "Remove it. The sign-in's own checks depend on it.",
    });
  }
  const all = { ...usual, ...scopeParameter(scopes), ...own };
  return Object.fromEntries(Object.entries(all).filter(([, value]) => value !== ""));
}
