import { untilAborted, YardError, type YardErrorOptions } from "@mcpyard/core";
import type { Context } from "./context.js";
import { audienceHint, loginAdvice, quote, signInRequired } from "./errors.js";
import { type Challenge, readChallenge } from "./protocol/challenge.js";
import type { Authorize, AuthorizedRequest, HttpAnswer, SendAuthorized } from "./request.js";
import type { Session } from "./session.js";
import { annotateGrant, readGrant } from "./store/accounts.js";
import type { ActiveSignIn } from "./store/sign-ins.js";
import { isSecure } from "./urls.js";

const NEW_TOKEN_MS = 60_000;

/** Adds the token to requests for the server's origin, and sends a refused request again with a new one. */
export function createAuthorize(context: Context, session: Session): Authorize {
  const { origin, href } = context.url;
  const mayCarryToken = isSecure(context.url);

  return async function authorize(request, send) {
    const { url, controller } = request;
    // The whole origin, because a server on the SSE transport takes messages at a path of its choosing.
    if (String(url) !== href && new URL(url).origin !== origin) return send();

    const pending = mayCarryToken ? session.current() : undefined;
    let signIn = pending instanceof Promise ? await untilAborted(pending, controller?.signal) : pending;
    const startedAt = Date.now();
    for (let retries = 0; ; retries++) {
      const response = await sendAs(signIn, request, send);
      const challenge = readChallenge(response);
      if (!challenge) return response;
      // A redirect led elsewhere, and the token did not follow it.
      if (response.redirected && new URL(response.url ?? url).origin !== origin) return response;

      const lacksScope = challenge.error === "insufficient_scope";
      // With a token, any other 403 is about what the person may do.
      if (response.status === 403 && signIn && !lacksScope && challenge.error !== "invalid_token")
        return response;
      const status = lacksScope && response.status === 403 ? 403 : 401;
      void response.body?.cancel().catch(() => {});
      if (!mayCarryToken) {
        const hint = "Use its https address: credentials are never sent unencrypted to another machine.";
        throw signInRequired(context, "asks for sign-in over plain http", { hint });
      }
      // A token that another process left in the store may be dead as well, while a refresh still works.
      const wasFresh = (signIn?.tokens.obtainedAt ?? 0) >= startedAt;
      const isLast = retries >= (wasFresh ? 1 : 2);
      if (isLast && status === 401) session.rest();
      const next = !isLast && (await untilAborted(nextToTry(signIn, status, challenge), controller?.signal));
      if (!next) throw await turnedAway(context, signIn, status, challenge);
      if (request.isStreamed)
        throw new YardError("AUTH_RETRY", `${context.label} refused a streamed request; send it again`);
      signIn = next;
    }
  };

  function sendAs<Answer extends HttpAnswer>(
    signIn: ActiveSignIn | undefined,
    request: AuthorizedRequest,
    send: SendAuthorized<Answer>,
  ): Promise<Answer> {
    if (signIn?.tokens.isBound)
      return import("./protocol/dpop.js").then((dpop) => dpop.sendWithProof(context, signIn, request, send));
    return send(signIn && { authorization: `Bearer ${signIn.tokens.access}` });
  }

  async function nextToTry(refused: ActiveSignIn | undefined, status: number, challenge: Challenge) {
    if (status === 401 || !refused) return session.replace(refused, challenge);
    // A refresh cannot widen a token, but a sign-in since it was read may have.
    const held = await session.reload();
    return held?.id === refused.id ? undefined : held;
  }
}

/** Says what would help, and leaves a note of what the server asked for, for the next sign-in. */
async function turnedAway(
  context: Context,
  signIn: ActiveSignIn | undefined,
  status: number,
  { metadataUrl, scopes, isOAuth, needsDpop }: Challenge,
): Promise<YardError> {
  const { configuredScopes, options } = context;
  const missing = scopes.filter((scope) => !signIn?.tokens.scopes.includes(scope));
  const named = quote(context, (missing.length > 0 ? missing : scopes).join(" "));
  const lack = named ? `needs the scope "${named}" for this request` : "needs a wider scope for this request";
  if (status === 403 && signIn) {
    const denied = (advice: YardErrorOptions) =>
      new YardError("SCOPE_INSUFFICIENT", `${context.label} ${lack}`, advice);
    if (scopes.every((scope) => signIn.requestedScopes.includes(scope))) {
      return denied({
        hint: "The sign-in asked for all that the server names. Check what your account may do there.",
      });
    }
    const hint = "Add it to oauth.scopes.";
    if (options.grant === "client_credentials") return denied({ hint });
    if (configuredScopes) return denied(loginAdvice(context, hint));
  }
  await annotateGrant(context, (grant) => {
    grant.challenge = {
      metadataUrl,
      needsDpop,
      scopes: [...new Set([...scopes, ...(grant.challenge?.scopes ?? [])])],
    };
  });
  if (status === 403) return signInRequired(context, lack);
  if (signIn) {
    const isNew = Date.now() - signIn.tokens.obtainedAt < NEW_TOKEN_MS;
    const hint =
      isNew && !options.authorizationParams?.audience
        ? `It refused a new token. ${audienceHint(context)}`
        : undefined;
    return signInRequired(context, "no longer accepts the sign-in", loginAdvice(context, hint));
  }
  if ((await readGrant(context)).id) {
    const advice = loginAdvice(context, "Unlock the keychain, if it is locked. Otherwise sign in again.");
    return signInRequired(context, "has a sign-in that cannot be read from here", advice);
  }
  const fixedToken = isOAuth
    ? undefined
    : "If it takes a fixed token and no sign-in, give it an Authorization header.";
  return signInRequired(context, "needs sign-in", loginAdvice(context, fixedToken));
}
