// How well-known providers depart from the specifications, by the public reports named with each. A profile
// bends an OAuth mock. All of them know the client "CLIENT_ID".

/** An unsigned JWT, which is enough for a client that only shows its claims. */
export const jwt = (claims) =>
  [{ alg: "none" }, claims, ""]
    .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
    .join(".");

export const CLIENT_SECRET = "CANARY-client-secret";

const OPENID = "/.well-known/openid-configuration";
const OPENID_SCOPES = ["openid", "profile", "email", "offline_access"];
const NO_REGISTRATION = { registration_endpoint: undefined };
const NO_PKCE = { code_challenge_methods_supported: undefined };
const confidential = () => ({ CLIENT_ID: { secret: CLIENT_SECRET } });
const hasScope = (grant, scope) => grant.scope?.split(" ").includes(scope);
const withoutRefresh = (answer) => ({ ...answer, refresh_token: undefined });

/** By the name of its entry in docs/sign-in.md. `signedInAs` is the account that it then reports. */
export const PROVIDERS = {
  // modelcontextprotocol/typescript-sdk#832 and #2718, openai/codex#38973, punkpeye/mcp-remote#217,
  // anomalyco/opencode#46361
  entra: ({ origin }) => ({
    issuer: `${origin}/organizations/v2.0`,
    serverMetadataAt: `/organizations/v2.0${OPENID}`,
    serverMetadata: {
      issuer: `${origin}/{tenantid}/v2.0`,
      scopes_supported: OPENID_SCOPES,
      token_endpoint_auth_methods_supported: ["client_secret_post", "private_key_jwt", "client_secret_basic"],
      authorization_response_iss_parameter_supported: undefined,
      ...NO_REGISTRATION,
      ...NO_PKCE,
    },
    resourceMetadata: { scopes_supported: ["api://APP_ID/mcp.invoke"] },
    authorizationAnswer: { iss: undefined },
    needsResource: false,
    refuse({ fields }) {
      const entraError = (error, error_description) => ({ error, error_description });
      if (fields.resource) return entraError("invalid_target", "AADSTS9010010: the resource does not match");
      if (fields.prompt === "consent") return entraError("access_denied", "AADSTS90094: needs an admin");
      if (fields.refresh_token && !fields.scope)
        return entraError("invalid_request", "AADSTS90009: for itself");
    },
    reshape: (answer) => ({
      ...answer,
      id_token: jwt({ sub: "x1", preferred_username: "user@corp.example" }),
    }),
    signedInAs: "user@corp.example",
  }),

  // home-assistant/core#180546, modelcontextprotocol/python-sdk#1919
  google: ({ origin }) => ({
    clients: confidential(),
    resourceMetadata: { authorization_servers: [`${origin}/`], scopes_supported: ["calendar", "email"] },
    serverMetadata: { authorization_endpoint: "https://accounts.google.com/authorize", ...NO_REGISTRATION },
    // Only a call needs a token.
    intercept: ({ fields: { id, method }, headers }) =>
      method === "tools/list" &&
      !headers.authorization &&
      Response.json({ jsonrpc: "2.0", id, result: { tools: [] } }),
    reshape(answer, { asked }) {
      const named = { ...answer, id_token: jwt({ sub: "1", email: "user@mail.example" }) };
      return asked.access_type === "offline" && asked.prompt === "consent" ? named : withoutRefresh(named);
    },
    signedInAs: "user@mail.example",
  }),

  // onyx-dot-app/onyx#13330, microsoft/vscode#259251
  github: ({ origin, url }) => ({
    clients: confidential(),
    issuer: `${origin}/login/oauth`,
    serverMetadataAt: "/.well-known/oauth-authorization-server/login/oauth",
    serverMetadata: { revocation_endpoint: undefined, ...NO_REGISTRATION },
    resourceMetadata: { resource: url.replace(/\/$/, ""), scopes_supported: ["repo", "read:org"] },
    reshape: (answer) => new Response(new URLSearchParams({ ...answer, scope: "read:org,repo" })),
  }),

  // coder/coder#28592, github/copilot-cli#4439
  gitlab: ({ url }) => ({ resourceMetadata: { resource: [url], scopes_supported: ["mcp"] } }),

  // different-ai/openwork#3569, coder/coder#26150, UsefulSoftwareCo/executor#1643
  slack: () => ({
    clients: confidential(),
    serverMetadata: { token_endpoint_auth_methods_supported: ["client_secret_post"], ...NO_REGISTRATION },
    resourceMetadata: { scopes_supported: ["search:read.public", "chat:write"] },
    reshape: ({ scope, ...tokens }) => ({
      ok: true,
      scope: "",
      team: { id: "T1", name: "Corp" },
      authed_user: { ...tokens, id: "U1", token_type: "user", scope: scope.replace(" ", ",") },
    }),
    signedInAs: "U1 at Corp",
  }),

  // anomalyco/opencode#39332, atlassian/atlassian-mcp-server#205
  atlassian: ({ origin }) => ({
    issuer: `${origin}/TENANT`,
    serverMetadataAt: "/TENANT/.well-known/oauth-authorization-server",
    serverMetadata: { issuer: origin },
    authorizationAnswer: { iss: origin },
  }),

  // It lists a registration endpoint that only an administrator may use, and has no default scopes.
  okta: ({ origin }) => ({
    issuer: `${origin}/oauth2/default`,
    serverMetadataAt: "/oauth2/default/.well-known/oauth-authorization-server",
    serverMetadata: { scopes_supported: OPENID_SCOPES },
    intercept: ({ path }) =>
      path === "/register" &&
      Response.json({ errorCode: "E0000005", errorSummary: "Invalid session" }, { status: 403 }),
    refuse: ({ path, fields }) =>
      path === "/authorize" &&
      !fields.scope && { error: "invalid_scope", error_description: "No default scopes" },
    reshape(answer, grant) {
      const named = { ...answer, id_token: jwt({ sub: "00u1" }) };
      return hasScope(grant, "offline_access") ? named : withoutRefresh(named);
    },
    signedInAs: "00u1",
  }),

  // microsoft/vscode#274226
  auth0: ({ origin, url }) => ({
    issuer: `${origin}/`,
    serverMetadata: { scopes_supported: OPENID_SCOPES },
    challengeScope: "mcp:read",
    accepts: ({ asked }) => asked.audience === url,
    reshape: (answer, grant) => (hasScope(grant, "offline_access") ? answer : withoutRefresh(answer)),
  }),

  // anthropics/claude-ai-mcp#946, anthropics/claude-code#90190, PrefectHQ/fastmcp#2149
  cognito: ({ origin }) => ({
    issuer: `${origin}/us-east-1_POOL`,
    serverMetadataAt: `/us-east-1_POOL${OPENID}`,
    serverMetadata: { scopes_supported: ["openid", "email", "phone"], ...NO_REGISTRATION, ...NO_PKCE },
    needsResource: false,
    intercept: ({ path }) =>
      path.startsWith("/.well-known/") &&
      path.endsWith("POOL") &&
      Response.json({ message: "Bad request" }, { status: 400 }),
    refuse({ path, fields }) {
      if (path === "/token") return fields.resource && { error: "invalid_grant" };
      return (
        !/^openid/.test(fields.scope) && { error: "invalid_request", error_description: "invalid_scope" }
      );
    },
    reshape: (answer) => ({ ...answer, id_token: jwt({ sub: "1", email: "user@corp.example" }) }),
    signedInAs: "user@corp.example",
  }),

  // keycloak/keycloak#42563, evoila/meho#912
  keycloak: ({ origin }) => ({
    issuer: `${origin}/realms/corp`,
    serverMetadataAt: `/realms/corp${OPENID}`,
    serverMetadata: { scopes_supported: OPENID_SCOPES },
    resourceMetadata: { scopes_supported: ["openid", "mcp"] },
    intercept: ({ path, fields }) =>
      path === "/register" &&
      /openid/.test(fields.scope) &&
      Response.json(
        { error: "insufficient_scope", error_description: "Policy 'Allowed Client Scopes' rejected it" },
        { status: 403 },
      ),
    refuse: ({ fields }) => /offline_access/.test(fields.scope) && { error: "invalid_scope" },
  }),

  // anthropics/claude-ai-mcp#748. Nothing outside the stage's path can be served.
  "api-gateway": ({ origin }) => ({
    issuer: `${origin}/idp`,
    challengeHeader: "x-amzn-remapped-www-authenticate",
    resourceMetadataAt: "/prod/.well-known/oauth-protected-resource",
    serverMetadataAt: "/idp/.well-known/openid-configuration",
    intercept: ({ path }) =>
      path.startsWith("/.well-known/") &&
      Response.json({ message: "Missing Authentication Token" }, { status: 403 }),
  }),
};

/** Makes `mock` behave as that provider, with its MCP server at `path`. */
export function actAs(provider, mock, path) {
  mock.url = mock.origin + path;
  mock.clients = { CLIENT_ID: {} };
  return Object.assign(mock, PROVIDERS[provider](mock));
}
