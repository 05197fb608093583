import { type Host, type HostOptions, resolveHost, sha256, YardError } from "@mcpyard/core";
import { createRedactor, type Redactor } from "@mcpyard/core/secrets";
import { type AuthStore, ownStorage } from "./store/own-store.js";
import type { Owner } from "./store/owner.js";
import { localStorage, type Storage } from "./store/storage.js";
import { plainUrl } from "./urls.js";

/** The scope that asks for a refresh token. */
export const OFFLINE = "offline_access";

/** The part of the global `fetch` that sign-in uses. */
export type AuthFetch = (url: string | URL, init?: RequestInit) => Promise<Response>;

/** How to present ourselves to the authorization server. Most servers need none of it. */
export interface ClientSettings {
  /** A client that was registered beforehand. Without one, a client is registered on demand. */
  clientId?: string;
  clientSecret?: string;
  /** A file that holds the secret, relative to `cwd`. */
  clientSecretFile?: string;
  /** In place of a secret: the client's private key, as PEM or a JWK, for `private_key_jwt`. */
  privateKey?: string;
  /** A file that holds that key, relative to `cwd`. */
  privateKeyFile?: string;
  /** The key id that the provider knows the key by. */
  kid?: string;
  /** The https address of a client ID metadata document, for servers that accept one. */
  clientMetadataUrl?: string;
  callbackPort?: number;
  /** Default: `http://localhost:PORT/callback`. */
  redirectUri?: string;
  /** Separated by spaces. When set, no other scope is requested but `offline_access`. */
  scopes?: string;
  /** Where the authorization server's metadata is, in place of discovering it. */
  authServerMetadataUrl?: string;
  grant?: "authorization_code" | "device_code" | "client_credentials";
  /** More parameters for the request that begins a sign-in. `""` leaves one out. */
  authorizationParams?: Readonly<Record<string, string | number | boolean>>;
  /** The resource indicator, in place of the server's own. `false` sends none. */
  resource?: string | false;
  /** Use PKCE with S256 with a provider that does not list it. */
  assumePkce?: boolean;
  /** Bind tokens to a key, by DPoP. Default: where the server demands it. */
  dpop?: boolean;
}

/** The OAuth client's settings, and where its tokens are kept. */
export interface AuthOptions extends ClientSettings, HostOptions {
  /** Carries every request, discovery and tokens included. */
  fetch?: AuthFetch;
  /**
   * For sign-in requests to the server's own origin, such as the key of a gateway in front of it.
   * A function is asked for each request.
   */
  headers?: Readonly<Record<string, string>> | ((signal?: AbortSignal | null) => Promise<Headers>);
  /** What messages call the server. Default: its URL. */
  label?: string;
  /** The configured server that it is for, which remedies name. */
  server?: string;
  /** Told every token and secret before it is used, so that it can be masked in logs. */
  onSecret?(secret: string): void;
  /** The entry that the sign-in belongs to. Without one, it is the first that was made for the server. */
  owner?: Owner;
  /**
   * The entries in sight of `owner`, itself included, that have its `account` now. Against those that are
   * `known` to have had it, they show a rename.
   */
  neighbours?(account: string, known: readonly Owner[]): Promise<Owner[]>;
  /** Where sign-ins are kept, in place of the keychain and the state folder. */
  store?: AuthStore;
  /** Whose sign-in it is, in a program with many users. If the key is there, it must not be blank. */
  user?: string;
}

/** One server, with one way of signing in to it. */
export interface Context {
  readonly url: URL;
  readonly label: string;
  readonly options: AuthOptions;
  readonly host: Host;
  readonly fetch: AuthFetch;
  readonly configuredScopes: string[] | undefined;
  /** Identifies the server's address together with the configured client and the user. */
  readonly account: string;
  /** Identifies the grant type and the scopes, so that narrowing them never keeps a wider token. */
  readonly kind: string;
  readonly storage: Storage;
  /** Knows every secret that this context has handled. */
  readonly redactor: Redactor;
  learn(...secrets: (string | undefined)[]): void;
}

export function createContext(serverUrl: string | URL, options: AuthOptions): Context {
  if (!URL.canParse(String(serverUrl)))
    throw new YardError("OPTION_INVALID", "The server's address is not a URL");
  const url = new URL(serverUrl);
  const { clientId, authServerMetadataUrl, user, store } = options;
  // Were a missing user let through, everyone without one would share a sign-in.
  if ("user" in options && (typeof user !== "string" || user.trim() === ""))
    throw new YardError("OPTION_INVALID", '"user" must be text that is not blank');
  const host = resolveHost(options);
  const account = digest(plainUrl(url), url.search, clientId, authServerMetadataUrl, ...(user ? [user] : []));
  const scopes = splitScopes(options.scopes);
  const redactor = createRedactor();
  const learned = new Set<string>();
  return {
    url,
    label: options.label ?? plainUrl(url),
    options,
    host,
    fetch: options.fetch ?? ((input, init) => fetch(input, init)),
    configuredScopes: scopes.length > 0 ? scopes : undefined,
    account,
    storage: store ? ownStorage(store, account) : localStorage(host, account),
    kind: digest(options.grant === "client_credentials" ? "client" : "user", ...scopes.toSorted()),
    redactor,
    learn(...found) {
      for (const secret of found) {
        if (!secret || learned.has(secret)) continue;
        learned.add(secret);
        redactor.add(secret);
        options.onSecret?.(secret);
      }
    },
  };
}

export function splitScopes(scopes: string | undefined): string[] {
  return [...new Set(scopes?.match(/\S+/g))];
}

/** A storage key. It is a hash because a URL's query can hold a secret. */
export function digest(...parts: (string | undefined)[]): string {
  return sha256(JSON.stringify(parts.map((part) => part ?? ""))).slice(0, 32);
}
