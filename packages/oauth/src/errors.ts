import { joinLines, printable, YardError, type YardErrorOptions } from "@mcpyard/core";
import type { Context } from "./context.js";

/** An OAuth error response: the authorization server understood, and said no. */
export class Refusal extends YardError {
  /** The OAuth error code, such as `invalid_grant`. */
  readonly reason: string;

  constructor(context: Context, what: string, reason: string, description?: string) {
    const detail = quote(context, description ? `${reason} (${description})` : reason);
    super("AUTH_REFUSED", `The authorization server of ${context.label} refused ${what}: ${detail}`, {
      ...refusalAdvice(context, reason),
    });
    this.reason = reason;
  }
}

export function isRefusal(error: unknown, ...reasons: string[]): error is Refusal {
  return error instanceof Refusal && (reasons.length === 0 || reasons.includes(error.reason));
}

function refusalAdvice(context: Context, reason: string): YardErrorOptions {
  if (reason === "invalid_scope")
    return { hint: "Set oauth.scopes to the scopes that this client may ask for." };
  if (reason !== "invalid_client" || !context.options.clientId) return {};
  return secretAdvice(context, "Check oauth.clientId and its secret.");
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
