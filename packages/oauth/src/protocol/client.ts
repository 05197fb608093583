import { type App, errorMessage, joinLines, spellOption, VERSION, YardError } from "@mcpyard/core";
import * as oauth from "oauth4webapi";
import type { Context } from "../context.js";
import { isRefusal } from "../errors.js";
import { findClientSecret } from "../store/client-secret.js";
import { type Client, hasPassed, type SignIn } from "../store/sign-ins.js";
import { showUrl } from "../urls.js";
import { type AuthorizationServer, type Discovery, isSameIssuer } from "./discovery.js";
import { exchange } from "./http.js";

export const DEVICE_GRANT = "urn:ietf:params:oauth:grant-type:device_code";

/** A sign-in that is about to be asked for. */
export interface Plan extends Discovery {
  readonly scopes: string[];
  /** An earlier sign-in at the same issuer, whose registration may serve again. */
  readonly earlier?: SignIn | undefined;
  /** Set when the redirect goes to a web application, and not to this process. */
  readonly isWeb?: boolean;
  /** The private key of its DPoP proofs, if it uses them. */
  readonly dpopKey?: string | undefined;
  readonly signal?: AbortSignal | undefined;
}

/** The configured client, else the metadata document, else a registered one. The device grant has no redirect. */
export async function obtainClient(context: Context, plan: Plan, redirectUri?: string): Promise<Client> {
  const { clientId, clientMetadataUrl } = context.options;
  const { server, earlier, scopes } = plan;
  if (clientId) return configuredClient(context, clientId, server);
  if (clientMetadataUrl && server.client_id_metadata_document_supported) {
    if (/^https:\/\/[^/]+\/./.test(clientMetadataUrl)) return { id: clientMetadataUrl, method: "none" };
    throw new YardError("URL_UNSAFE", "oauth.clientMetadataUrl must be an https address with a path");
  }
  const registration = earlier?.client.registration;
  if (
    earlier &&
    registration &&
    registration.redirectUri === redirectUri &&
    !hasPassed(registration.expiresAt)
  ) {
    // Some servers hold a client to the scopes that it registered with.
    if (scopes.every((scope) => earlier.requestedScopes.includes(scope))) return earlier.client;
  }
  const needsClient = (reason: string, advice?: string) =>
    new YardError("CLIENT_REQUIRED", reason, {
      hint: joinLines(advice, registrationHint(redirectUri, context.host.app)),
    });
  if (!server.registration_endpoint) {
    throw needsClient(`The authorization server of ${context.label} does not register clients by itself`);
  }
  return register(context, plan, redirectUri)
    .catch((error) => {
      // Keycloak refuses to register a scope that it then lets the client ask for.
      if (scopes.length === 0 || !isRefusal(error) || !/scope/i.test(error.detail)) throw error;
      return register(context, { ...plan, scopes: [] }, redirectUri);
    })
    .catch((error) => {
      plan.signal?.throwIfAborted();
      if (error.code === "AUTH_UNREACHABLE") throw error;
      throw (
        plan.ifGuessFails ?? needsClient(errorMessage(error), isRefusal(error) ? error.advice : undefined)
      );
    });
}

export async function configuredClient(
  context: Context,
  id: string,
  server: AuthorizationServer,
): Promise<Client> {
  const bound = (await context.storage.read())?.issuer;
  if (bound && !isSameIssuer(bound, server.issuer)) {
    throw new YardError(
      "ISSUER_CHANGED",
      `${context.label} now names the authorization server ${showUrl(server.issuer)}, but its client belongs to ${showUrl(bound)}`,
      {
        hint: "Nothing was sent there. If you expect the move, set oauth.clientId to a client of the new server, or name that server in oauth.authServerMetadataUrl.",
      },
    );
  }
  const { privateKey, privateKeyFile } = context.options;
  if (privateKey || privateKeyFile) return { id, method: "private_key_jwt" };
  return { id, method: methodFor(server, await findClientSecret(context)) };
}

function methodFor(server: AuthorizationServer, secret: string | undefined): Client["method"] {
  if (!secret) return "none";
  const offered = server.token_endpoint_auth_methods_supported ?? [];
  // Servers disagree on decoding a Basic secret, so one that needs encoding goes in the body if it can.
  const suitsBasic = offered.includes("client_secret_basic") && /^[\w.~-]+$/.test(secret);
  return !suitsBasic && offered.includes("client_secret_post") ? "client_secret_post" : "client_secret_basic";
}

async function register(context: Context, plan: Plan, redirectUri: string | undefined): Promise<Client> {
  const { server, scopes, signal } = plan;
  const methods = ["none", "client_secret_basic", "client_secret_post"] as const;
  const asked = methods.find((method) => server.token_endpoint_auth_methods_supported?.includes(method));
  const canRefresh = server.grant_types_supported?.includes("refresh_token") !== false;
  const metadata = {
    client_name: context.host.app.name,
    software_version: VERSION,
    application_type: plan.isWeb && redirectUri?.startsWith("https:") ? "web" : "native",
    redirect_uris: redirectUri ? [redirectUri] : [],
    response_types: redirectUri ? ["code"] : [],
    grant_types: [
      redirectUri ? "authorization_code" : DEVICE_GRANT,
      ...(canRefresh ? ["refresh_token"] : []),
    ],
    token_endpoint_auth_method: asked ?? "none",
    scope: scopes.join(" ") || undefined,
  };
  const mend = (json: Record<string, unknown>) => ({
    ...json,
    client_id: typeof json.client_id === "number" ? `${json.client_id}` : json.client_id,
    client_secret_expires_at: Number(json.client_secret_expires_at) || 0,
  });
  const answer = await exchange(
    context,
    { what: "the registration", signal, success: 201, mend },
    (options) =>
      oauth
        .dynamicClientRegistrationRequest(server, metadata, options)
        .then(oauth.processDynamicClientRegistrationResponse),
  );
  const secret = answer.client_secret as string | undefined;
  context.learn(secret);
  const given = methods.find((method) => method === answer.token_endpoint_auth_method);
  // A secret beside "none" is meant to be sent, if the provider lists its methods and that is not one.
  const isPlausible = given !== "none" || (asked ?? "none") === "none";
  return {
    id: answer.client_id,
    method: (secret && isPlausible && given) || methodFor(server, secret),
    registration: {
      secret,
      redirectUri,
      expiresAt: Number(answer.client_secret_expires_at) * 1000 || undefined,
    },
  };
}

function registrationHint(redirectUri: string | undefined, app: App): string {
  const port = redirectUri && new URL(redirectUri).port;
  const options = [
    spellOption(app, "clientId", "ID"),
    ...(port ? [spellOption(app, "callbackPort", port)] : []),
  ];
  return [
    `Register an application with the provider${redirectUri ? `, with the redirect URI ${redirectUri}` : ""}.`,
    `Then add the server with: ${options.join(" ")} (and ${spellOption(app, "clientSecret")} if it has one),`,
    `or set oauth.clientId${port ? " and oauth.callbackPort" : ""} in its entry.`,
  ].join("\n");
}
