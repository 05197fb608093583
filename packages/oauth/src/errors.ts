import { joinLines, printable, YardError, type YardErrorOptions } from "@mcpyard/core";
import { type ClientSettings, type Context, OFFLINE } from "./context.js";
import { plainUrl } from "./urls.js";

/** The ways in which providers say that they could not tell who the client is. */
export const CLIENT_REFUSED =
  /^(invalid_client|incorrect_client_credentials)\b|client[ _](secret|authentication|credentials are)/i;

/** An OAuth error response: the authorization server understood, and said no. */
export class Refusal extends YardError {
  /** The OAuth error code, such as `invalid_grant`. */
  readonly reason: string;
  /** That code with its description, as far as it is shown. */
  readonly detail: string;

  constructor(context: Context, what: string, reason: string, description?: string, scopes?: string[]) {
    const detail = quote(context, description ? `${reason} (${description})` : reason);
    const message = `The authorization server of ${context.label} refused ${what}: ${detail}`;
    super("AUTH_REFUSED", message, refusalAdvice(context, what, detail, scopes));
    this.reason = reason;
    this.detail = detail;
  }
}

export function isRefusal(error: unknown, ...reasons: string[]): error is Refusal {
  return error instanceof Refusal && (reasons.length === 0 || reasons.includes(error.reason));
}

/** A key of the entry's `oauth` with its value, to be copied from a message. */
export function setting(key: keyof ClientSettings, value: unknown): string {
  return `${printable(`"${key}": ${JSON.stringify(value)}`)} under "oauth"`;
}

/** Providers agree on few codes, so the description counts too. The AADSTS numbers are Microsoft Entra's. */
function refusalAdvice(
  context: Context,
  what: string,
  detail: string,
  scopes: string[] = [],
): YardErrorOptions {
  const { clientId, resource, dpop, privateKey, privateKeyFile, authorizationParams } = context.options;
  const withParameter = (name: string, value: string) =>
    `${setting("authorizationParams", { [name]: value })}${authorizationParams ? ", beside the others" : ""}`;
  const says = (pattern: RegExp) => pattern.test(detail);
  if (
    resource !== false &&
    says(/^invalid_(target|resource)|AADSTS(9010010|901002)\b|\bresource\W+(request )?param/i)
  )
    return {
      hint: `To send no resource indicator, set ${setting("resource", false)}, or give it the provider's own value.`,
    };
  if (
    authorizationParams?.prompt !== "" &&
    says(/^consent_required|AADSTS9009[45]|\bprompt\b|admin (approval|consent)/i)
  )
    return { hint: `If an administrator has consented already, set ${withParameter("prompt", "")}.` };
  if (!dpop && says(/\bdpop|_dpop/i))
    return { hint: `This client must use DPoP: set ${setting("dpop", true)}.` };
  if (says(/^invalid_redirect_uri/) && !context.options.redirectUri)
    return {
      hint: `If it takes no "localhost", set ${setting("redirectUri", "http://127.0.0.1/callback")}.`,
    };
  if (says(/^invalid_scope|\binvalid_scope|offline[ _](token|access)|default scopes/i)) {
    const online = scopes.filter((scope) => scope !== OFFLINE);
    const withoutOffline =
      online.length < scopes.length &&
      `If it may not have ${OFFLINE}, set ${withParameter("scope", online.join(" "))}.`;
    return {
      hint: joinLines(
        "Set oauth.scopes to the scopes that this client may ask for.",
        withoutOffline || undefined,
      ),
    };
  }
  // All that Cognito says of a resource that it does not know.
  if (resource !== false && detail === "invalid_grant" && what === "the token request")
    return { hint: `If that happens each time, set ${setting("resource", false)}.` };
  if (says(/\baudience\b/i) && !says(/assertion/i) && !authorizationParams?.audience)
    return { hint: audienceHint(context) };
  if (!says(CLIENT_REFUSED) || !clientId) return {};
  if (privateKey || privateKeyFile) return { hint: "Check oauth.clientId, its private key and oauth.kid." };
  return secretAdvice(context, "Check oauth.clientId and its secret.");
}

export function audienceHint({ url }: Context): string {
  const parameter = setting("authorizationParams", { audience: plainUrl(url) });
  return `A provider such as Auth0 must be told the API's identifier, as in ${parameter}.`;
}

export function secretAdvice({ options: { server } }: Context, lead?: string): YardErrorOptions {
  return {
    hint: joinLines(lead, "To give a secret, set oauth.clientSecretFile or oauth.clientSecret."),
    remedy: server === undefined ? undefined : { action: "login", server, options: { clientSecret: true } },
  };
}

export function loginAdvice({ options: { server } }: Context, hint?: string): YardErrorOptions {
  if (server === undefined) return { hint: joinLines(hint, "Call signIn() to sign in.") };
  return { hint, remedy: { action: "login", server } };
}

export function signInRequired(context: Context, reason: string, advice = loginAdvice(context)): YardError {
  return new YardError("AUTH_REQUIRED", `${context.label} ${reason}`, advice);
}

/** A server's own words, fit for a message. Some servers repeat the credential that they refuse. */
export function quote(context: Context, text: string): string {
  return printable(context.redactor.redactKnown(text).slice(0, 300));
}
