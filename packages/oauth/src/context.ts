import { type Host, type HostOptions, resolveHost, sha256, YardError } from "@mcpyard/core";
import { createRedactor, type Redactor } from "@mcpyard/core/secrets";
import type { Owner } from "./store/owner.js";

import { plainUrl } from "./urls.js";

export type AuthFetch = (url: string | URL, init?: RequestInit) => Promise<Response>;

/** How to present ourselves to the authorization server. Most servers need none of it. */
export interface ClientSettings {
  /** A client that was registered beforehand. Without one, a client is registered on demand. */
  clientId?: string;
  clientSecret?: string;
  /** A file that holds the secret, relative to `cwd`. */
  clientSecretFile?: string;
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
}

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
  /** Recorded as a user of the stored credentials. See `reviewAccounts`. */
  owner?: Owner;
}

/** One server, with one way of signing in to it. */
export interface Context {
  readonly url: URL;
  readonly label: string;
  readonly options: AuthOptions;
  readonly host: Host;
  readonly fetch: AuthFetch;
  readonly configuredScopes: string[] | undefined;
  /** Identifies the server's address together with the configured client. */
  readonly account: string;
  /** Identifies a sign-in within the account, so a read-only entry never gets a wider one's token. */
  readonly grant: string;
  /** Knows every secret that this context has handled. */
  readonly redactor: Redactor;
  learn(...secrets: (string | undefined)[]): void;
}

export function createContext(serverUrl: string | URL, options: AuthOptions): Context {
  if (!URL.canParse(String(serverUrl)))
    throw new YardError("OPTION_INVALID", "The server's address is not a URL");
  const url = new URL(serverUrl);
  const scopes = splitScopes(options.scopes);
  const redactor = createRedactor();
  const learned = new Set<string>();
  return {
    url,
    label: options.label ?? plainUrl(url),
    options,
    host: resolveHost(options),
    fetch: options.fetch ?? ((input, init) => fetch(input, init)),
    configuredScopes: scopes.length > 0 ? scopes : undefined,
    account: digest(plainUrl(url), url.search, options.clientId, options.authServerMetadataUrl),
    grant: digest(options.grant === "client_credentials" ? "client" : "user", ...scopes.toSorted()),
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
