import type { App, HostOptions, Logger } from "@mcpyard/core";
import type { GuardOptions } from "../guards/all.js";
import { bearerOf } from "../guards/token.js";
import type { Authenticate } from "../identity.js";
import { AccessTokens, type OAuthOptions } from "./access.js";
import { NamedTokens } from "./named.js";
import { TOKEN_PREFIX } from "./store.js";

export interface CredentialOptions extends GuardOptions {
  /** Accepts the tokens that `addToken` has made for this host. `{}` is this process's own. */
  namedTokens?: HostOptions | undefined;
  /** Accepts an issuer's access tokens. Route `/.well-known/oauth-protected-resource/*` to the endpoint too. */
  oauth?: OAuthOptions | undefined;
}

/** Named tokens and access tokens, as options for the guards. A host's own `authenticate` is asked first. */
export function openCredentials(options: CredentialOptions, host: { app: App; logger: Logger }) {
  const { namedTokens, oauth, allowedHosts = [], allowRemote } = options;
  const access = oauth && new AccessTokens(oauth, host);
  const named = namedTokens && new NamedTokens({ app: host.app, ...namedTokens }, host.logger);

  const ours: Authenticate = (request) => {
    const token = bearerOf(request);
    if (token === undefined) return access?.challenge();
    if (!named || !token.startsWith(TOKEN_PREFIX)) return access?.check(token);
    return named.check(token) ?? access?.challenge("invalid_token", "The token is unknown");
  };
  const theirs = options.authenticate;
  const authenticate: Authenticate = theirs
    ? async (request) => (await theirs(request)) ?? ours(request)
    : ours;
  const acceptsAnyHost = allowRemote && allowedHosts.length === 0;
  const guardOptions: GuardOptions = {
    ...((named || access) && { authenticate }),
    ...(oauth && !acceptsAnyHost && { allowedHosts: [...allowedHosts, new URL(oauth.publicUrl).host] }),
  };
  return { named, access, guardOptions };
}
