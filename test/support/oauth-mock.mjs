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
 */
export async function startOAuthMock(settings = {}) {
  const { origin, close } = await serveOnLoopback(handle);
  const mock = {
    origin,
    close,
    url: `${origin}/a/mcp`,
    issuer: origin,
    resourceMetadataAt: "/.well-known/oauth-protected-resource/a/mcp",
    serverMetadataAt: "/.well-known/oauth-authorization-server",
    namesMetadata: true,
    lifetime: 3600,
    /** By client ID: `{ secret, redirect_uris }`. */
    clients: {},
    calls: [],
    /** The live access tokens, each with its grant. */
    access: new Map(),
    callsTo: (path) => mock.calls.filter((call) => call.path === path),
    refreshes: () => mock.calls.filter((call) => call.fields.grant_type === "refresh_token"),
    ...settings,
  };
  const codes = new Map();
  const refreshTokens = new Map();

  async function handle(request) {
    const { pathname: path, searchParams } = new URL(request.url);
    const text = await request.text();
    const fields = text.startsWith("{")
      ? JSON.parse(text)
      : Object.fromEntries(text ? new URLSearchParams(text) : searchParams);
    const call = { path, fields, headers: Object.fromEntries(request.headers) };
    mock.calls.push(call);
    const routes = {
      "/a/mcp": serveMcp,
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

  /** The tool named in a call is also the scope that it needs, but for `hello`. */
  function serveMcp({ headers, fields: { id, method, params } }) {
    const grant = mock.access.get(headers.authorization?.replace("Bearer ", ""));
    const challenge = (status, ...parts) => {
      const location = mock.namesMetadata && `resource_metadata="${origin}${mock.resourceMetadataAt}"`;
      const header = `Bearer ${['realm="mock"', location, ...parts].filter(Boolean).join(", ")}`;
      return new Response(null, { status, headers: { "www-authenticate": header } });
    };
    if (!grant || grant.revoked)
      return challenge(401, mock.challengeScope && `scope="${mock.challengeScope}"`);
    if (
      method === "tools/call" &&
      params.name !== "hello" &&
      !grant.scope?.split(" ").includes(params.name)
    ) {
      return challenge(403, 'error="insufficient_scope"', `scope="${params.name}"`);
    }
    if (id === undefined) return new Response(null, { status: method ? 202 : 405 });
    const serverInfo = { name: "mock", version: "1" };
    const result = {
      initialize: { protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo },
      "tools/list": { tools: ["hello", "write"].map((name) => ({ name, inputSchema: { type: "object" } })) },
      "tools/call": { content: [{ type: "text", text: `${params?.name} done` }] },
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

  function authorize({ fields }) {
    const client = mock.clients[fields.client_id];
    if (!client || client.redirect_uris?.includes(fields.redirect_uri) === false) {
      return json({ error: "invalid_client" }, 400);
    }
    const code = secret("code");
    codes.set(code, fields);
    const answer = { code, state: fields.state, iss: mock.issuer, ...mock.authorizationAnswer };
    const query = new URLSearchParams(Object.entries(answer).filter(([, value]) => value));
    return Response.redirect(`${fields.redirect_uri}?${query}`);
  }

  function token({ fields, headers }) {
    const basic =
      headers.authorization && atob(headers.authorization.slice(6)).split(":").map(decodeURIComponent);
    const [id, given] = basic ?? [fields.client_id, fields.client_secret];
    if (!mock.clients[id] || mock.clients[id].secret !== given) return json({ error: "invalid_client" }, 401);
    if (!fields.resource) return json({ error: "invalid_target" }, 400);
    const grant = redeem(fields);
    if (!grant || grant.revoked) return json({ error: "invalid_grant" }, 400);
    const access_token = secret("access");
    const refresh_token = fields.grant_type === "client_credentials" ? undefined : secret("refresh");
    mock.access.set(access_token, grant);
    refreshTokens.set(refresh_token, { grant });
    const answer = { access_token, refresh_token, token_type: "Bearer", expires_in: mock.lifetime };
    return json({ ...answer, scope: grant.scope, ...mock.tokenAnswer });
  }

  function redeem(fields) {
    if (fields.grant_type === "authorization_code") {
      const asked = codes.get(fields.code);
      codes.delete(fields.code);
      const proof = createHash("sha256").update(fields.code_verifier).digest("base64url");
      return (
        asked?.code_challenge === proof &&
        asked.redirect_uri === fields.redirect_uri && { scope: asked.scope }
      );
    }
    if (fields.grant_type !== "refresh_token") return { scope: fields.scope };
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
