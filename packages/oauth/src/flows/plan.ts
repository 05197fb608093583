import type { Context } from "../context.js";
import type { Challenge } from "../protocol/challenge.js";
import type { Plan } from "../protocol/client.js";
import { discover } from "../protocol/discovery.js";
import { readAccount } from "../store/accounts.js";
import type { SignIn } from "../store/sign-ins.js";

const OFFLINE = "offline_access";

/** Finds the authorization server, and chooses the scopes to ask it for. */
export async function planSignIn(
  context: Context,
  challenge: Challenge | undefined,
  stored: SignIn | undefined,
  signal?: AbortSignal,
): Promise<Plan> {
  const known = stored?.server.issuer ?? readAccount(context)?.issuer;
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
  return { ...discovery, scopes: [...scopes], earlier, signal };
}
