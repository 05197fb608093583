import type { ResolvedServer } from "@mcpyard/config";
import type { HostOptions } from "@mcpyard/core";
import { type Auth, type AuthOptions, createAuth } from "@mcpyard/oauth";
import type { ApprovedServer } from "@mcpyard/trust";
import { quoted } from "../errors.js";
import type { Fetch } from "../options.js";
import { fetchFor } from "../proxy.js";
import { neighboursOf, ownerOf } from "./claims.js";
import { signInHeaders } from "./headers.js";

export interface AuthHost extends HostOptions {
  /** Default: a `fetch` that follows the proxy variables in `env`, and the entry's `tls`. */
  fetch?: Fetch;
}

/** Why an entry does not sign in, if it does not. */
export function withoutSignIn({ definition }: Pick<ResolvedServer, "definition">): string | undefined {
  if (definition.type === "stdio")
    return "it runs on this machine, and takes credentials from its environment";
  if (definition.oauth?.enabled === false) return 'its entry sets "oauth" to false';
  const hasHeader = Object.keys(definition.headers).some((name) => /^authorization$/i.test(name));
  if (hasHeader) return "its entry sends an Authorization header of its own";
  return /^[^/]*\/\/[^/?#]*@/.test(definition.url) ? "its URL holds a user name and password" : undefined;
}

/** The stored sign-in of a remote server. Its variables are filled in already. */
export function authOf(
  { definition, cwd, redactor }: ResolvedServer,
  host: HostOptions,
  more?: AuthOptions,
): Auth {
  if (definition.type === "stdio") throw new TypeError("Only a remote server signs in");
  const { env, home, logger, app } = host;
  const onSecret = (secret: string) => redactor.add(secret);
  const { url, oauth } = definition;
  return createAuth(url, { ...oauth, cwd, env, home, logger, app, onSecret, ...more });
}

/** What an `Auth` needs to act for an entry: its name, network, headers and claim on the credentials. */
export function actingFor(server: ApprovedServer, resolved: ResolvedServer, host: AuthHost) {
  const { name } = server;
  return {
    headers: signInHeaders(server, resolved),
    label: quoted(name),
    server: name,
    fetch: fetchFor(resolved, host),
    ...identifying(server, host),
  } satisfies AuthOptions;
}

/** What an `Auth` needs to find an entry's own sign-in. */
export function identifying(server: ApprovedServer, host: HostOptions) {
  return {
    owner: ownerOf(server, server.projectRoot, host),
    neighbours: (account, known) => neighboursOf(server, account, known, host),
  } satisfies AuthOptions;
}
