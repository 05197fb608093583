import { errorCode, YardError } from "@mcpyard/core";
import { createAuthorize } from "../authorize.js";
import type { Context } from "../context.js";
import { isRefusal } from "../errors.js";
import { createFetch } from "../fetch.js";
import { probe } from "../protocol/probe.js";
import { Session } from "../session.js";
import { annotateGrant, readGrant } from "../store/accounts.js";
import { type ActiveSignIn, hasPassed, isActive, replaceSignIn } from "../store/sign-ins.js";
import { secureUrl } from "../urls.js";
import { browserFlow } from "./browser.js";
import { clientCredentialsFlow } from "./client-credentials.js";
import { deviceFlow } from "./device.js";
import { openBrowser } from "./open-browser.js";
import { planAfterProbe } from "./plan.js";
import type { Present, SignInOptions } from "./prompt.js";

/** Who is signed in, where, and with which scopes. */
export interface SignInResult {
  readonly outcome: "signed-in" | "already-signed-in";
  readonly issuer: string;
  /** What the provider calls the person, such as an email address, if it has said. */
  readonly signedInAs: string | undefined;
  /** As granted. */
  readonly scopes: readonly string[];
}

export function resultOf(outcome: SignInResult["outcome"], { server, tokens }: ActiveSignIn): SignInResult {
  return { outcome, issuer: server.issuer, signedInAs: tokens.signedInAs, scopes: tokens.scopes };
}

export async function signIn(context: Context, options: SignInOptions): Promise<SignInResult> {
  secureUrl(context.url, "server address");
  const { timeoutMs = 600_000 } = options;
  const limit = new AbortController();
  const timer = setTimeout(() => limit.abort(), timeoutMs);
  const signal = options.signal ? AbortSignal.any([options.signal, limit.signal]) : limit.signal;
  try {
    const working = options.force ? undefined : await workingSignIn(context, signal);
    if (working) return resultOf("already-signed-in", working);
    return resultOf("signed-in", await authorize(context, options, signal));
  } catch (error) {
    if (options.signal?.aborted) throw new YardError("CANCELLED", "Sign-in was cancelled");
    if (limit.signal.aborted) {
      throw new YardError("SIGN_IN_TIMEOUT", `Sign-in was not finished within ${timeoutMs / 1000} s`, {
        hint: "Start it again when you are ready.",
      });
    }
    return dropRefusedScopes(context, error);
  } finally {
    clearTimeout(timer);
  }
}

/** Throws `error`. A scope that will not be granted must not stand in the way of every later sign-in. */
export async function dropRefusedScopes(context: Context, error: unknown): Promise<never> {
  if (isRefusal(error, "invalid_scope", "access_denied"))
    await annotateGrant(context, (grant) => delete grant.challenge);
  throw error;
}

/** The stored sign-in, if the server accepts it now and has asked for nothing more. */
async function workingSignIn(context: Context, signal: AbortSignal): Promise<ActiveSignIn | undefined> {
  const { id, challenge } = await readGrant(context);
  const session = new Session(context);
  if (!id || challenge || !(await session.reload())) return undefined;
  try {
    await probe({ ...context, fetch: createFetch(context.fetch, createAuthorize(context, session)) }, signal);
  } catch (error) {
    if (errorCode(error) === "AUTH_REQUIRED" || errorCode(error) === "REFRESH_FAILED") return undefined;
    throw error;
  }
  const held = await session.reload();
  return isActive(held) && !hasPassed(held.tokens.expiresAt) ? held : undefined;
}

async function authorize(
  context: Context,
  options: SignInOptions,
  signal: AbortSignal,
): Promise<ActiveSignIn> {
  const grant = await readGrant(context);
  const plan = await planAfterProbe(context, grant, signal);
  const save = (signIn: ActiveSignIn, port?: number) =>
    context.storage.lock(() => replaceSignIn(context, signIn, port)).then(() => signIn);
  if (context.options.grant === "client_credentials") return save(await clientCredentialsFlow(context, plan));

  const present: Present = (prompt) =>
    new Promise((_, reject) => {
      if (options.openBrowser !== false) openBrowser(prompt.url, context.host);
      Promise.resolve(options.onPrompt?.(prompt)).catch(reject);
    });
  const { authorization_endpoint, device_authorization_endpoint } = plan.server;
  const hasOnlyDevice = !authorization_endpoint && device_authorization_endpoint;
  if (options.device || context.options.grant === "device_code" || hasOnlyDevice) {
    return save(await deviceFlow(context, { ...plan, earlier: undefined }, present));
  }
  // A server that has forgotten our registration says so only in the browser. So a registration is
  // offered once, and the attempt after an unfinished one registers anew.
  if (grant.port) await annotateGrant(context, (stored) => delete stored.port);
  const earlier = grant.port && !options.force ? plan.earlier : undefined;
  return browserFlow(context, { ...plan, earlier }, { present, save, lastPort: grant.port });
}
