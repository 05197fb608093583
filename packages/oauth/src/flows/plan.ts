import { type Context, OFFLINE, splitScopes } from "../context.js";
import type { Challenge } from "../protocol/challenge.js";
import type { Plan } from "../protocol/client.js";
import { discover } from "../protocol/discovery.js";
import { newDpopKey } from "../protocol/dpop.js";
import { probe } from "../protocol/probe.js";
import type { Grant } from "../store/account.js";
import { loadSignIn, type SignIn } from "../store/sign-ins.js";

/** Finds the authorization server, and chooses the scopes to ask it for. */
export async function planSignIn(
  context: Context,
  challenge: Challenge | undefined,
  stored: SignIn | undefined,
  signal?: AbortSignal,
): Promise<Plan> {
  const known = stored?.server.issuer ?? (await context.storage.read())?.issuer;
  const discovery = await discover(context, challenge, { known, signal });
  const { server, resourceScopes } = discovery;
  const earlier = stored?.server.issuer === server.issuer ? stored : undefined;
  const needed = challenge?.scopes.length ? challenge.scopes : resourceScopes;
  // Earlier scopes stay, or gaining one for this tool would lose the one for that.
  const discovered = [...(earlier?.requestedScopes ?? []), ...needed].filter((scope) => scope !== OFFLINE);
  const scopes = new Set(context.configuredScopes ?? discovered);
  // On its own it would replace the server's default scopes with none.
  const mayAskOffline = scopes.size > 0 && context.options.grant !== "client_credentials";
  if (mayAskOffline && server.scopes_supported?.includes(OFFLINE)) scopes.add(OFFLINE);
  const { authorizationParams, dpop = discovery.needsDpop } = context.options;
  const exact = authorizationParams?.scope;
  return {
    ...discovery,
    scopes: exact === undefined ? [...scopes] : splitScopes(`${exact}`),
    dpopKey: dpop ? await newDpopKey() : undefined,
    earlier,
    signal,
  };
}

/** Plans a sign-in from what the server asks for now, and what it asked for when it last turned us away. */
export async function planAfterProbe(context: Context, grant: Grant, signal?: AbortSignal): Promise<Plan> {
  const challenge = combine(await probe(context, signal), grant.challenge);
  return planSignIn(context, challenge, await loadSignIn(context, grant), signal);
}

/** A server may let the probe in and still turn calls away, or want more for one tool than for the rest. */
function combine(live: Challenge | undefined, noted: Challenge | undefined): Challenge | undefined {
  if (!live || !noted) return live ?? noted;
  const metadataUrl = live.metadataUrl ?? noted.metadataUrl;
  return { ...live, metadataUrl, scopes: [...live.scopes, ...noted.scopes] };
}
