import { createAuthorize } from "./authorize.js";
import { type AuthOptions, createContext } from "./context.js";
import { createFetch } from "./fetch.js";
import type { SignInOptions } from "./flows/prompt.js";
import type { SignInResult } from "./flows/sign-in.js";
import type { SignOutResult } from "./flows/sign-out.js";
import type { Authorize } from "./request.js";
import { Session } from "./session.js";
import { readStatus, type SignInStatus } from "./status.js";
import { grantIn } from "./store/accounts.js";
import { storeClientSecret } from "./store/client-secret.js";
import { accountFile } from "./store/storage.js";

/** Sign-in to one MCP server. Its tokens are shared with every other process of this user. */
export interface Auth {
  /**
   * Give it to an SDK transport. It adds and refreshes tokens, and never opens a browser: where only
   * a person can help, it throws `AUTH_REQUIRED`.
   */
  readonly fetch: typeof fetch;
  /** What `fetch` does, for a request that another HTTP client sends. */
  readonly authorize: Authorize;
  /** Signs in, unless the server accepts the stored sign-in. */
  signIn(options?: SignInOptions): Promise<SignInResult>;
  /**
   * The first half of a sign-in on the web: send the person to `url`. It needs the `redirectUri` option,
   * and listens on no port.
   */
  beginSignIn(options?: { signal?: AbortSignal }): Promise<{ url: string }>;
  /**
   * The second half, in any process with the same options. It takes the address that the browser came
   * back to, and throws `REDIRECT_INVALID` unless this user began that sign-in.
   */
  finishSignIn(redirect: string | URL, options?: { signal?: AbortSignal }): Promise<SignInResult>;
  /** Forgets the tokens, and has the server revoke them. A stored client secret stays. */
  signOut(options?: { signal?: AbortSignal }): Promise<SignOutResult>;
  status(): Promise<SignInStatus>;
  /**
   * No secret. It changes with each sign-in but not with a refresh, and needs no keychain. With a `store`,
   * it is that of the last request.
   */
  identity(): string | undefined;
  /** Keeps the secret of `clientId` in the credential store, for this server alone. */
  storeClientSecret(secret: string): Promise<void>;
  /** The name that `reviewAccounts` knows this server and client by. */
  readonly account: string;
}

/** Reads and sends nothing until it is used. */
export function createAuth(serverUrl: string | URL, options: AuthOptions = {}): Auth {
  const context = createContext(serverUrl, options);
  const session = new Session(context);
  const reset = () => session.reset();
  const authorize = createAuthorize(context, session);
  return {
    account: context.account,
    fetch: createFetch(context.fetch, authorize),
    authorize,
    signIn: async (how = {}) => (await import("./flows/sign-in.js")).signIn(context, how).finally(reset),
    beginSignIn: async (how) => (await import("./flows/web.js")).beginSignIn(context, how?.signal),
    finishSignIn: async (redirect, how) =>
      (await import("./flows/web.js")).finishSignIn(context, String(redirect), how?.signal).finally(reset),
    signOut: async (how) =>
      (await import("./flows/sign-out.js")).signOut(context, how?.signal).finally(reset),
    status: () => readStatus(context),
    identity: () =>
      options.store
        ? session.heldId
        : grantIn(accountFile(context.host).read().accounts[context.account], context).id,
    storeClientSecret: (secret) => storeClientSecret(context, secret),
  };
}
