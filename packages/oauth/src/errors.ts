import { printable, YardError } from "@mcpyard/core";
import type { Context } from "./context.js";

/** An OAuth error response: the authorization server understood, and said no. */
export class Refusal extends YardError {
  /** The OAuth error code, such as `invalid_grant`. */
  readonly reason: string;

  constructor(context: Context, what: string, reason: string, description?: string) {
    const detail = quote(context, description ? `${reason} (${description})` : reason);
    super("AUTH_REFUSED", `The authorization server of ${context.label} refused ${what}: ${detail}`, {
      hint: refusalHint(context, reason),
    });
    this.reason = reason;
  }
}

export function isRefusal(error: unknown, ...reasons: string[]): error is Refusal {
  return error instanceof Refusal && (reasons.length === 0 || reasons.includes(error.reason));
}

function refusalHint(context: Context, reason: string): string | undefined {
  if (reason === "invalid_scope") return "Set oauth.scopes to the scopes that this client may ask for.";
  if (reason !== "invalid_client" || !context.options.clientId) return undefined;
  return `Check oauth.clientId and its secret. ${secretHint(context)}`;
}

export function secretHint({ options }: Context): string {
  const flag = options.loginCommand ? ", or pass --client-secret to login" : "";
  return `To give a secret, set oauth.clientSecretFile or oauth.clientSecret${flag}.`;
}

export function loginHint({ options }: Context): string {
  return options.loginCommand ? `Sign in with: ${options.loginCommand}` : "Call signIn() to sign in.";
}

export function signInRequired(context: Context, reason: string, hint = loginHint(context)): YardError {
  return new YardError("AUTH_REQUIRED", `${context.label} ${reason}`, { hint });
}

/** A server's own words, fit for a message. Some servers repeat the credential that they refuse. */
export function quote(context: Context, text: string): string {
  let masked = text;
  for (const secret of context.secrets) {
    masked = masked.replaceAll(secret, "***").replaceAll(encodeURIComponent(secret.toWellFormed()), "***");
  }
  return printable(masked.slice(0, 300));
}
