import { type App, errorMessage, type Logger, spellOption, YardError } from "@mcpyard/core";
import type { Identity } from "../identity.js";
import { JSON_HEADERS, type Reply, refusal, toResponse, withHeaders } from "../reply.js";
import type { Fetch, Issuer } from "./issuer.js";
import { isSecure, withoutEndSlash } from "./urls.js";

/** Whose access tokens a server accepts. They must be signed JWTs with a subject and an expiry. */
export interface OAuthOptions {
  /** The authorization server, as its tokens name it. Its keys are found by discovery. */
  issuer: string;
  /** Where clients connect, such as `https://mcp.example.com/mcp`. Tokens must be for this audience. */
  publicUrl: string;
  /** Another audience to accept, for an issuer that does not name resources by their URL. */
  audience?: string | undefined;
  /** What clients are told to ask for. A token must have them all. */
  scopes?: readonly string[] | undefined;
  /** How the issuer is reached. Default: the global one. */
  fetch?: Fetch | undefined;
}

const WELL_KNOWN = "/.well-known/oauth-protected-resource";
const MAX_REMEMBERED = 10_000;
const KEY_LENGTH = 32;
/** A token is checked again after this, in case the issuer has withdrawn its key. */
const REMEMBER_MS = 600_000;
const REDISCOVER_MS = 1_000;
const MAX_SUBJECT = 256;

/** An OAuth resource server: it checks access tokens, and tells clients where to get one. */
export class AccessTokens {
  readonly #options: OAuthOptions;
  readonly #logger: Logger;
  readonly #resource: string;
  readonly #audience: string[];
  readonly #metadataUrl: URL;
  /** Checking a signature costs more than a whole call. They go by its end, which nobody can guess. */
  readonly #remembered = new Map<string, { token: string; identity: Identity; until: number }>();
  #issuer: Promise<Issuer> | undefined;
  #issuerId: string;
  #lastFault: string | undefined;

  constructor(options: OAuthOptions, { app, logger }: { app: App; logger: Logger }) {
    const { issuer, publicUrl, audience, scopes = [] } = options;
    checkUrl(issuer, spellOption(app, "issuer"));
    checkUrl(publicUrl, spellOption(app, "publicUrl"));
    if (!scopes.every((scope) => /^[\x21\x23-\x5b\x5d-\x7e]+$/.test(scope)))
      throw new YardError("OPTION_INVALID", "A scope is one word, with no quote or backslash");
    const url = new URL(publicUrl);
    const path = withoutEndSlash(url.pathname);
    const bare = url.origin + path;
    this.#options = options;
    this.#logger = logger;
    this.#issuerId = issuer;
    this.#resource = bare;
    // Given only its origin, clients may still name the endpoint by its whole address.
    this.#audience = [bare, `${bare}/`, ...(path ? [] : [`${bare}/mcp`]), ...(audience ? [audience] : [])];
    this.#metadataUrl = new URL(WELL_KNOWN + path, url);
    this.#discover().catch((error) => this.#report(error));
  }

  check(token: string): Identity | Promise<Identity | Response> {
    const known = this.#remembered.get(token.slice(-KEY_LENGTH));
    return known?.token === token && known.until > Date.now() ? known.identity : this.#verify(token);
  }

  /** The refusal that starts a client's sign-in. */
  challenge(error?: "invalid_token" | "insufficient_scope", description?: string): Response {
    const fields = {
      resource_metadata: this.#metadataUrl.href,
      scope: this.#options.scopes?.join(" "),
      error,
      error_description: description,
    };
    const given = Object.entries(fields).flatMap(([key, value]) => (value ? `${key}="${value}"` : []));
    const status = error === "insufficient_scope" ? 403 : 401;
    return new Response(null, { status, headers: { "www-authenticate": `Bearer ${given.join(", ")}` } });
  }

  /** The resource's metadata, if that is what the request is for. It is public, so any page may read it. */
  metadata({ url, method }: Request): Reply | undefined {
    if (method === "POST") return undefined;
    const paths = [this.#metadataUrl.pathname, WELL_KNOWN, `${WELL_KNOWN}/mcp`];
    if (!paths.includes(withoutEndSlash(new URL(url).pathname))) return undefined;
    const cors = { "access-control-allow-origin": "*", "access-control-allow-headers": "*" };
    if (method === "OPTIONS") return { status: 204, headers: cors };
    const { scopes } = this.#options;
    const body = JSON.stringify({
      resource: this.#resource,
      authorization_servers: [this.#issuerId],
      bearer_methods_supported: ["header"],
      scopes_supported: scopes?.length ? scopes : undefined,
    });
    return { status: 200, headers: { ...JSON_HEADERS, ...cors }, body };
  }

  async #verify(token: string): Promise<Identity | Response> {
    const invalid = (reason: string) => this.challenge("invalid_token", reason);
    if (token.split(".", 4).length !== 3) return invalid("The token is not a signed JWT");
    let claims: Awaited<ReturnType<Issuer["verify"]>>;
    try {
      claims = await (await this.#discover()).verify(token, this.#audience);
    } catch (error) {
      this.#report(error);
      // A 401 would make the client throw away a token that may be good.
      return toResponse(
        withHeaders(refusal(503, "The token's issuer cannot be reached"), { "retry-after": "1" }),
      );
    }
    if (typeof claims === "string") return invalid(claims);
    this.#lastFault = undefined;
    const { sub: name, exp = 0, cnf, scope = claims.scp } = claims;
    const expiresAt = exp * 1_000;
    if (expiresAt <= Date.now()) return invalid("The token has expired");
    if (typeof name !== "string" || !name || name.length > MAX_SUBJECT)
      return invalid(`The token has no subject of up to ${MAX_SUBJECT} characters`);
    if (cnf !== undefined) return invalid("The token is bound to a key, and only bearer tokens are accepted");
    const scopes = [scope].flat().flatMap((part) => (typeof part === "string" ? part.split(" ") : []));
    if (this.#options.scopes?.some((needed) => !scopes.includes(needed)))
      return this.challenge("insufficient_scope");
    const identity: Identity = Object.freeze({ name, kind: "oauth", expiresAt, scopes });
    const [oldest] = this.#remembered.keys();
    if (oldest && this.#remembered.size >= MAX_REMEMBERED) this.#remembered.delete(oldest);
    const until = Math.min(expiresAt, Date.now() + REMEMBER_MS);
    this.#remembered.set(token.slice(-KEY_LENGTH), { token, identity, until });
    return identity;
  }

  #discover(): Promise<Issuer> {
    const { issuer, fetch: send = fetch } = this.#options;
    this.#issuer ??= import("./issuer.js")
      .then(({ discoverIssuer }) => discoverIssuer(issuer, send))
      .then(
        (found) => {
          this.#issuerId = found.id;
          return found;
        },
        (error) => {
          setTimeout(() => (this.#issuer = undefined), REDISCOVER_MS).unref();
          throw error;
        },
      );
    return this.#issuer;
  }

  #report(error: unknown): void {
    const fault = errorMessage(error);
    if (fault !== this.#lastFault)
      this.#logger.warn(`Access tokens cannot be checked, since the issuer's keys cannot be read: ${fault}`);
    this.#lastFault = fault;
  }
}

function checkUrl(address: string, option: string): void {
  if (isSecure(address) && !/[?#@"\\\s]/.test(address)) return;
  throw new YardError(
    "OPTION_INVALID",
    `${option} must be an https URL with no query, fragment or password`,
    {
      hint: "Plain http is accepted only on loopback.",
    },
  );
}
