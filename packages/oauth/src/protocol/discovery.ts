import type { YardError } from "@mcpyard/core";
import * as z from "zod/mini";
import type { Context } from "../context.js";
import { covers, plainUrl, showUrl, withoutFinalSlash } from "../urls.js";
import type { Challenge } from "./challenge.js";
import { Search } from "./search.js";

const MAX_ISSUERS = 5;

const address = z.optional(z.string());
const names = z.optional(z.array(z.string()));

const resourceSchema = z.object({
  resource: z.string(),
  authorization_servers: names,
  scopes_supported: names,
});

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
  client_id_metadata_document_supported: z.optional(z.boolean()),
  authorization_response_iss_parameter_supported: z.optional(z.boolean()),
});

export type AuthorizationServer = z.infer<typeof serverSchema>;

export interface Discovery {
  readonly server: AuthorizationServer;
  /** The resource indicator to send. */
  readonly resource: string;
  readonly resourceScopes: string[];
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
      challenge?.metadataUrl,
      wellKnown + withoutFinalSlash(url.pathname),
      wellKnown + url.pathname,
      wellKnown,
    ],
    resourceSchema,
    ({ resource }) => !covers(resource, url) && `it describes another resource, ${showUrl(resource)}`,
  );
  const found = {
    resource: described?.resource.replace(/#.*/s, "") ?? plainUrl(url),
    resourceScopes: described?.scopes_supported ?? [],
  };

  if (options.authServerMetadataUrl) {
    const server = await search.first([options.authServerMetadataUrl], serverSchema, () => false);
    if (server) return { ...found, server };
    throw search.failure(challenge);
  }
  // Before 2025-06-18 a server was its own issuer. One that is merely down must not be taken for such.
  if (!described && !search.foundNothing) throw search.failure(challenge);
  const issuers = described?.authorization_servers ?? [url.origin];
  const isKnown = (issuer: string) => Number(isSameIssuer(issuer, known ?? ""));
  for (const issuer of issuers.toSorted((a, b) => isKnown(b) - isKnown(a)).slice(0, MAX_ISSUERS)) {
    const server = await search.first(
      metadataLocations(issuer),
      serverSchema,
      (named) => !isSameIssuer(named.issuer, issuer) && `it names another issuer, ${showUrl(named.issuer)}`,
    );
    if (server) return { ...found, server };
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
