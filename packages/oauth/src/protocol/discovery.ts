import { mapValues, type YardError } from "@mcpyard/core";
import * as z from "zod/mini";
import { type Context, splitScopes } from "../context.js";
import { setting } from "../errors.js";
import { covers, plainUrl, showUrl, withoutFinalSlash } from "../urls.js";
import type { Challenge } from "./challenge.js";
import { Search } from "./search.js";

const MAX_ISSUERS = 5;
const METADATA_SUFFIX = /\/\.well-known\/(openid-configuration|oauth-authorization-server)$/;

const address = z.optional(z.string());
/** Servers write one name, or several with spaces between, where a list is due. */
const names = z.optional(
  z.pipe(
    z.union([z.string(), z.array(z.unknown())]),
    z.transform((value) =>
      typeof value === "string" ? splitScopes(value) : value.filter((name) => typeof name === "string"),
    ),
  ),
);
const flag = z.optional(
  z.pipe(
    z.unknown(),
    z.transform((value) => value === true || value === "true"),
  ),
);

const resourceSchema = z
  .object({
    resource: names,
    authorization_servers: names,
    scopes_supported: names,
    dpop_bound_access_tokens_required: flag,
  })
  .check(
    z.refine((found) => !!(found.resource?.length || found.authorization_servers?.length), {
      path: ["resource"],
    }),
  );

const serverSchema = z.object({
  issuer: z.string(),
  token_endpoint: z.string(),
  authorization_endpoint: address,
  device_authorization_endpoint: address,
  registration_endpoint: address,
  revocation_endpoint: address,
  scopes_supported: names,
  grant_types_supported: names,
  code_challenge_methods_supported: names,
  token_endpoint_auth_methods_supported: names,
  client_id_metadata_document_supported: flag,
  authorization_response_iss_parameter_supported: flag,
});

export type AuthorizationServer = z.infer<typeof serverSchema>;

export interface Discovery {
  readonly server: AuthorizationServer;
  /** The resource indicator to send. */
  readonly resource: string;
  readonly resourceScopes: string[];
  readonly needsDpop: boolean;
  /** Set when the endpoints are only the defaults of 2025-03-26: what to report if they are not there. */
  readonly ifGuessFails?: YardError;
}

/** Finds the authorization server, preferring the issuer `known`. Throws `DISCOVERY_FAILED`. */
export async function discover(
  context: Context,
  challenge: Challenge | undefined,
  { known, signal }: { known?: string | undefined; signal?: AbortSignal | undefined },
): Promise<Discovery> {
  const { url, options } = context;
  const search = new Search(context, signal);
  const wellKnown = `${url.origin}/.well-known/oauth-protected-resource`;
  const described = await search.first(
    [
      challenge?.metadataUrl && (URL.parse(challenge.metadataUrl, url.href)?.href ?? challenge.metadataUrl),
      wellKnown + withoutFinalSlash(url.pathname),
      wellKnown + url.pathname,
      wellKnown,
    ],
    resourceSchema,
    ({ resource: all = [] }) => {
      const [first] = all;
      if (first === undefined || all.some((resource) => mayDescribe(context, resource))) return false;
      search.advice ??= `The server would get a token for that resource. If they are one service, set ${setting("resource", first.slice(0, 300))}.`;
      return `it describes another resource, ${showUrl(first)}`;
    },
  );
  if (described) search.advice = undefined;
  const found = {
    resource: described?.resource?.find((named) => covers(named, url))?.replace(/#.*/s, "") ?? plainUrl(url),
    needsDpop: !!(described?.dpop_bound_access_tokens_required || challenge?.needsDpop),
    resourceScopes: described?.scopes_supported ?? [],
  };

  if (options.authServerMetadataUrl) {
    const server = await search.first([options.authServerMetadataUrl], serverSchema, () => false);
    if (server) return { ...found, server: withFullAddresses(server) };
    throw search.failure(challenge);
  }
  // Before 2025-06-18 a server was its own issuer. One that is merely down must not be taken for such.
  if (!described && !search.foundNothing) throw search.failure(challenge);
  const listed = described?.authorization_servers?.length ? described.authorization_servers : [url.origin];
  // Some list the address of the issuer's metadata.
  const issuers = listed.map((issuer) => issuer.replace(METADATA_SUFFIX, ""));
  const isKnown = (issuer: string) => Number(isSameIssuer(issuer, known ?? ""));
  for (const issuer of issuers.toSorted((a, b) => isKnown(b) - isKnown(a)).slice(0, MAX_ISSUERS)) {
    const server = await search.first(metadataLocations(issuer), serverSchema, (named, where) => {
      if (isSameIssuer(named.issuer, issuer)) return false;
      search.advice ??= `If you trust that document, which sends sign-ins to ${showUrl(named.token_endpoint)}, set ${setting("authServerMetadataUrl", where)}.`;
      return `it names another issuer, ${showUrl(named.issuer)}`;
    });
    if (server) return { ...found, server: withFullAddresses(server) };
  }
  if (challenge && !challenge.metadataUrl && search.foundNothing) {
    const server = defaultEndpoints(url.origin);
    const status = (await search.get(server.authorization_endpoint))?.status ?? 404;
    if (![401, 403, 404, 405].includes(status)) {
      return { ...found, server, ifGuessFails: search.failure(challenge) };
    }
  }
  throw search.failure(challenge);
}

/** Some write an endpoint as a path on the issuer's origin. */
function withFullAddresses(server: AuthorizationServer): AuthorizationServer {
  const full = (value: unknown, key: string) =>
    (key.endsWith("_endpoint") && `${value}`.startsWith("/") && URL.parse(`${value}`, server.issuer)?.href) ||
    value;
  return mapValues(server as Record<string, unknown>, full) as AuthorizationServer;
}

/** Whether metadata for `resource` may be used. A server must not be able to ask for another's tokens. */
function mayDescribe({ url, options }: Context, resource: string): boolean {
  if (covers(resource, url)) return true;
  if (options.resource && withoutFinalSlash(options.resource) === withoutFinalSlash(resource)) return true;
  // A name such as Entra's api://ID is no other server's address, and the entry's own value is what is sent.
  return options.resource !== undefined && !/^https?:/i.test(resource);
}

/** With or without a final slash, an issuer has the same well-known addresses, so it has the same owner. */
export function isSameIssuer(a: string, b: string): boolean {
  return withoutFinalSlash(a) === withoutFinalSlash(b);
}

function metadataLocations(issuer: string): string[] {
  if (!/^https?:/i.test(issuer) || !URL.canParse(issuer)) return [issuer];
  const { origin, pathname } = new URL(issuer);
  const path = withoutFinalSlash(pathname);
  return [
    `${origin}/.well-known/oauth-authorization-server${path}`,
    `${origin}/.well-known/openid-configuration${path}`,
    `${origin}${path}/.well-known/openid-configuration`,
    `${origin}${path}/.well-known/oauth-authorization-server`,
    // Where it is put by a server that gives no thought to the issuer's path.
    `${origin}/.well-known/oauth-authorization-server`,
  ];
}

function defaultEndpoints(origin: string) {
  return {
    issuer: origin,
    authorization_endpoint: `${origin}/authorize`,
    token_endpoint: `${origin}/token`,
    registration_endpoint: `${origin}/register`,
    code_challenge_methods_supported: ["S256"],
  };
}
