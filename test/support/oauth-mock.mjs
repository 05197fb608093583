// A protected MCP server with its own authorization server, strict by default and easy to bend.
import { createHash, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { getRequestListener } from "@hono/node-server";

/** Serves `handle(request) => Response` on loopback. Resolves to `{ origin, close }`. */
export async function serveOnLoopback(handle) {
  const server = createServer(getRequestListener(handle, { overrideGlobalObjects: false }));
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    origin: `http://127.0.0.1:${server.address().port}`,
    close: () => server.close().closeAllConnections(),
  };
}

/** Where the authorization server sends a browser that opens `url`. */
export async function redirectFrom(url) {
  return (await fetch(url, { redirect: "manual" })).headers.get("location");
}

/** `signIn` options that stand in for a person with a browser on this machine. */
export const atTheBrowser = {
  openBrowser: false,
  onPrompt: async ({ url }) => void (await fetch(url)),
};

const json = (body, status = 200) => Response.json(body, { status });
const secret = (kind) => `CANARY-${kind}-${randomUUID()}`;

/**
 * `settings` stay on the returned object, and may be changed at any time. `intercept(call)` sees each request
 * first, and answers it by returning a response. `calls` lists the requests. Tokens start with `CANARY`.
 * `refuse(call)` gives an OAuth error for /authorize or /token, `reshape(answer, grant)` rewrites a
 * token answer, and `accepts(grant)` lets the server turn a live token away. Each sign-in is a new account,
 * which the tool `who` names.
 */
export async function startOAuthMock(settings = {}) {
  const { origin: listening, close } = await serveOnLoopback(handle);
  const { origin = listening } = settings;
  const mock = {
    origin,
    /** Reaches the mock when it goes by another `origin` than the one that it listens on. */
    fetch: (url, init) => fetch(new URL(String(url).slice(origin.length), listening), init),
    close,
    url: `${origin}/a/mcp`,
    issuer: origin,
    resourceMetadataAt: "/.well-known/oauth-protected-resource/a/mcp",
    serverMetadataAt: "/.well-known/oauth-authorization-server",
    namesMetadata: true,
    lifetime: 3600,
    tools: ["hello", "write"],
    needsResource: true,
    challengeHeader: "www-authenticate",
    /** By client ID: `{ secret, redirect_uris }`. */
    clients: {},
    calls: [],
    /** The live access tokens, each with its grant. */
    access: new Map(),
    callsTo: (path) => mock.calls.filter((call) => call.path === path),
    refreshes: () => mock.calls.filter((call) => call.fields.grant_type === "refresh_token"),
    /** Knows a refresh token that was issued before the mock started. */
    remember: (token) => refreshTokens.set(token, { grant: { account: ++accounts } }),
    ...settings,
  };
  const codes = new Map();
  const refreshTokens = new Map();
  let accounts = 0;

  async function handle(request) {
    const { pathname: path, searchParams } = new URL(request.url);
    const text = await request.text();
    const fields = text.startsWith("{")
      ? JSON.parse(text)
      : Object.fromEntries(text ? new URLSearchParams(text) : searchParams);
    const call = { path, fields, headers: Object.fromEntries(request.headers) };
    mock.calls.push(call);
    const routes = {
      [new URL(mock.url).pathname]: serveMcp,
      [mock.resourceMetadataAt]: () =>
        json({ resource: mock.url, authorization_servers: [mock.issuer], ...mock.resourceMetadata }),
      [mock.serverMetadataAt]: serverMetadata,
      "/register": register,
      "/authorize": authorize,
      "/token": token,
      "/revoke": revoke,
    };
    return (await mock.intercept?.(call)) || (routes[path]?.(call) ?? new Response(null, { status: 404 }));
  }

  function serverMetadata() {
    return json({
      issuer: mock.issuer,
      authorization_endpoint: `${origin}/authorize`,
      token_endpoint: `${origin}/token`,
      registration_endpoint: `${origin}/register`,
      revocation_endpoint: `${origin}/revoke`,
      code_challenge_methods_supported: ["S256"],
      authorization_response_iss_parameter_supported: true,
      ...mock.serverMetadata,
    });
  }

  /** The tool named in a call is also the scope that it needs, but for `hello` and `who`. */
  function serveMcp({ headers, fields: { id, method, params } }) {
    const grant = mock.access.get(headers.authorization?.replace("Bearer ", ""));
    const challenge = (status, ...parts) => {
      const location = mock.namesMetadata && `resource_metadata="${origin}${mock.resourceMetadataAt}"`;
      const header = `Bearer ${['realm="mock"', location, ...parts].filter(Boolean).join(", ")}`;
      return new Response(null, { status, headers: { [mock.challengeHeader]: header } });
    };
    if (!grant || grant.revoked || mock.accepts?.(grant) === false)
      return challenge(401, mock.challengeScope && `scope="${mock.challengeScope}"`);
    if (
      method === "tools/call" &&
      !["hello", "who"].includes(params.name) &&
      !grant.scope?.split(" ").includes(params.name)
    ) {
      return challenge(403, 'error="insufficient_scope"', `scope="${params.name}"`);
    }
    if (id === undefined) return new Response(null, { status: method ? 202 : 405 });
    const serverInfo = { name: "mock", version: "1" };
    const text = params?.name === "who" ? `account ${grant.account}` : `${params?.name} done`;
    const result = {
      initialize: { protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo },
      "tools/list": { tools: mock.tools.map((name) => ({ name, inputSchema: { type: "object" } })) },
      "tools/call": { content: [{ type: "text", text }] },
    }[method];
    return json({
      jsonrpc: "2.0",
      id,
      ...(result ? { result } : { error: { code: -32601, message: "No" } }),
    });
  }

  function register({ fields }) {
    const client_id = randomUUID();
    mock.clients[client_id] = fields;
    return json({ ...fields, client_id }, 201);
  }

  function authorize(call) {
    const { fields } = call;
    const client = mock.clients[fields.client_id];
    if (!client || client.redirect_uris?.includes(fields.redirect_uri) === false) {
      return json({ error: "invalid_client" }, 400);
    }
    const code = secret("code");
    codes.set(code, fields);
    const answer = {
      ...(mock.refuse?.(call) || { code }),
      state: fields.state,
      iss: mock.issuer,
      ...mock.authorizationAnswer,
    };
    const query = new URLSearchParams(Object.entries(answer).filter(([, value]) => value));
    return Response.redirect(`${fields.redirect_uri}?${query}`);
  }

  function token(call) {
    const { fields, headers } = call;
    const basic =
      headers.authorization && atob(headers.authorization.slice(6)).split(":").map(decodeURIComponent);
    const [id, given] = basic ?? [fields.client_id, fields.client_secret];
    if (!mock.clients[id] || mock.clients[id].secret !== given) return json({ error: "invalid_client" }, 401);
    if (mock.needsResource && !fields.resource) return json({ error: "invalid_target" }, 400);
    const refusal = mock.refuse?.(call);
    if (refusal) return refusal instanceof Response ? refusal : json(refusal, 400);
    const grant = redeem(fields);
    if (!grant || grant.revoked) return json({ error: "invalid_grant" }, 400);
    const access_token = secret("access");
    const refresh_token = fields.grant_type === "client_credentials" ? undefined : secret("refresh");
    mock.access.set(access_token, grant);
    refreshTokens.set(refresh_token, { grant });
    const answer = { access_token, refresh_token, token_type: "Bearer", expires_in: mock.lifetime };
    const usual = { ...answer, scope: grant.scope, ...mock.tokenAnswer };
    const reshaped = mock.reshape?.(usual, grant) ?? usual;
    return reshaped instanceof Response ? reshaped : json(reshaped);
  }

  function redeem(fields) {
    if (fields.grant_type === "authorization_code") {
      const asked = codes.get(fields.code);
      codes.delete(fields.code);
      const proof = createHash("sha256").update(fields.code_verifier).digest("base64url");
      return (
        asked?.code_challenge === proof &&
        asked.redirect_uri === fields.redirect_uri && { scope: asked.scope, asked, account: ++accounts }
      );
    }
    if (fields.grant_type !== "refresh_token") return { scope: fields.scope, asked: fields };
    const known = refreshTokens.get(fields.refresh_token);
    // Reuse ends the whole family.
    if (known?.used) known.grant.revoked = true;
    else if (known) known.used = true;
    return known?.grant;
  }

  function revoke({ fields }) {
    const grant = refreshTokens.get(fields.token)?.grant ?? mock.access.get(fields.token);
    if (grant) grant.revoked = true;
    return new Response();
  }

  return mock;
}

/** The address that a running `mcpyard login` asks the person to open. */
export function shownUrl({ child, output, done }) {
  return new Promise((resolve, reject) => {
    child.stderr.on("data", () => {
      const url = /^ {2}(http\S+)\n/m.exec(output.stderr)?.[1];
      if (url) resolve(url);
    });
    done.then(({ stderr }) => reject(new Error(`login ended early: ${stderr}`)));
  });
}
