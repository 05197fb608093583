import { errorCode, YardError } from "@mcpyard/core";
import type { Context } from "../context.js";
import { isRefusal } from "../errors.js";
import { createFetch } from "../fetch.js";
import type { Challenge } from "../protocol/challenge.js";
import { probe } from "../protocol/probe.js";
import { Session } from "../session.js";
import { annotateAccount, readGrant, withAccountLock } from "../store/accounts.js";
import { type ActiveSignIn, hasPassed, isActive, loadSignIn, replaceSignIn } from "../store/sign-ins.js";
import { secureUrl } from "../urls.js";
import { browserFlow } from "./browser.js";
import { clientCredentialsFlow } from "./client-credentials.js";
import { deviceFlow } from "./device.js";
import { openBrowser } from "./open-browser.js";
import { planSignIn } from "./plan.js";
import type { Present, SignInOptions } from "./prompt.js";

export interface SignInResult {
  readonly outcome: "signed-in" | "already-signed-in";
  readonly issuer: string;
  /** As granted. */
  readonly scopes: readonly string[];
}

export async function signIn(context: Context, options: SignInOptions): Promise<SignInResult> {
  secureUrl(context.url, "server address");
  const { timeoutMs = 600_000 } = options;
  const limit = new AbortController();
  const timer = setTimeout(() => limit.abort(), timeoutMs);
  const signal = options.signal ? AbortSignal.any([options.signal, limit.signal]) : limit.signal;
  try {
    const working = options.force ? undefined : await workingSignIn(context, signal);
    const { server, tokens } = working ?? (await authorize(context, options, signal));
    return {
      outcome: working ? "already-signed-in" : "signed-in",
      issuer: server.issuer,
      scopes: tokens.scopes,
    };
  } catch (error) {
    if (options.signal?.aborted) throw new YardError("CANCELLED", "Sign-in was cancelled");
    if (limit.signal.aborted) {
      throw new YardError("SIGN_IN_TIMEOUT", `Sign-in was not finished within ${timeoutMs / 1000} s`, {
        hint: "Start it again when you are ready.",
      });
    }
    // A scope that will not be granted must not stand in the way of every later sign-in.
    if (isRefusal(error, "invalid_scope", "access_denied")) {
      await annotateAccount(context, (grant) => delete grant.challenge);
    }
    throw error;
  } finally {
    clearTimeout(timer);
  }
}

/** The stored sign-in, if the server accepts it now and has asked for nothing more. */
async function workingSignIn(context: Context, signal: AbortSignal): Promise<ActiveSignIn | undefined> {
  const { id, challenge } = readGrant(context);
  const session = new Session(context);
  if (!id || challenge || !(await session.reload())) return undefined;
  try {
    await probe({ ...context, fetch: createFetch(context, session) }, signal);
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
  const grant = readGrant(context);
  const challenge = combine(await probe(context, signal), grant.challenge);
  const plan = await planSignIn(context, challenge, await loadSignIn(context, grant), signal);
  const save = (signIn: ActiveSignIn, port?: number) =>
    withAccountLock(context, () => replaceSignIn(context, signIn, port)).then(() => signIn);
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
  if (grant.port) await annotateAccount(context, (stored) => delete stored.port);
  const earlier = grant.port && !options.force ? plan.earlier : undefined;
  return browserFlow(context, { ...plan, earlier }, { present, save, lastPort: grant.port });
}

/** A server may let the probe in and still turn calls away, or want more for one tool than for the rest. */
function combine(live: Challenge | undefined, noted: Challenge | undefined): Challenge | undefined {
  if (!live || !noted) return live ?? noted;
  return { metadataUrl: live.metadataUrl ?? noted.metadataUrl, scopes: [...live.scopes, ...noted.scopes] };
}
