// A real OpenID provider, and an SDK server that accepts only its tokens.
import { createHash, randomBytes, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { calculateJwkThumbprint, EmbeddedJWK, jwtVerify } from "jose";
import Provider, { errors } from "oidc-provider";
import { serveOnLoopback } from "./oauth-mock.mjs";

/** A client for the client credentials grant. Its secret needs every kind of escaping. */
export const MACHINE = { clientId: "ci:runner", clientSecret: "CANARY-a+b/c=d%e f&g" };

/**
 * The server's `whoami` tool names the account. `issued` lists the grant type of each token response.
 * With `dpop`, both sides demand proofs with nonces. `clientKey` is the public JWK of the client "signer".
 */
export async function startOidcServer({ lifetime = 3600, dpop = false, clientKey } = {}) {
  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const issuer = `http://127.0.0.1:${listener.address().port}`;
  const resource = await serveOnLoopback(serveResource);
  const url = `${resource.origin}/mcp`;
  const state = { issuer, url, lifetime, issued: [], revokedGrants: 0, nonce: randomUUID(), close };

  const provider = new Provider(issuer, {
    clients: [
      {
        client_id: MACHINE.clientId,
        client_secret: MACHINE.clientSecret,
        grant_types: ["client_credentials"],
        response_types: [],
      },
      ...(clientKey
        ? [
            {
              client_id: "signer",
              token_endpoint_auth_method: "private_key_jwt",
              jwks: { keys: [clientKey] },
              grant_types: ["client_credentials"],
              response_types: [],
            },
          ]
        : []),
    ],
    // Only Basic, so that the provider's strict decoding of it is put to work.
    clientAuthMethods: ["none", "client_secret_basic", "private_key_jwt"],
    scopes: ["openid", "offline_access", "tools"],
    cookies: { keys: ["for tests"] },
    clockTolerance: 0,
    rotateRefreshToken: true,
    findAccount: (_, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
    ttl: {
      ...Object.fromEntries(
        ["Grant", "Interaction", "Session", "RefreshToken", "DeviceCode"].map((name) => [name, 600]),
      ),
      AccessToken: () => state.lifetime,
      ClientCredentials: () => state.lifetime,
    },
    features: {
      dPoP: { enabled: true, nonceSecret: randomBytes(32), requireNonce: () => true },
      registration: { enabled: true },
      revocation: { enabled: true },
      deviceFlow: { enabled: true },
      clientCredentials: { enabled: true },
      resourceIndicators: {
        getResourceServerInfo(_, indicator) {
          if (indicator !== url) throw new errors.InvalidTarget();
          return { scope: "tools", audience: url };
        },
      },
    },
  });
  provider.on("grant.success", ({ oidc }) => state.issued.push(oidc.params.grant_type));
  provider.on("grant.revoked", () => state.revokedGrants++);
  listener.on("request", provider.callback());

  const handler = createMcpHandler(({ authInfo }) => {
    const server = new McpServer({ name: "protected", version: "1.0.0" });
    server.registerTool("whoami", {}, () => ({ content: [{ type: "text", text: authInfo.extra.who }] }));
    return server;
  });

  async function serveResource(request) {
    const metadataUrl = `${resource.origin}/.well-known/oauth-protected-resource/mcp`;
    if (request.url === metadataUrl) {
      return Response.json({
        resource: url,
        authorization_servers: [issuer],
        scopes_supported: ["tools"],
        dpop_bound_access_tokens_required: dpop,
      });
    }
    const value = request.headers.get("authorization")?.replace(dpop ? "DPoP " : "Bearer ", "");
    const token = (await provider.AccessToken.find(value)) ?? (await provider.ClientCredentials.find(value));
    if (token?.aud !== url || !token.scopes.has("tools")) {
      const headers = { "www-authenticate": `Bearer resource_metadata="${metadataUrl}"` };
      return new Response(null, { status: 401, headers });
    }
    const fault = dpop && (await faultInProof(request, value, token));
    if (fault) {
      const headers = { "www-authenticate": `DPoP error="${fault}"`, "dpop-nonce": state.nonce };
      return new Response(null, { status: 401, headers });
    }
    const extra = { who: token.accountId ?? token.clientId };
    return handler.fetch(request, {
      authInfo: { token: value, clientId: token.clientId, scopes: [], extra },
    });
  }

  const proofsSeen = new Set();
  async function faultInProof({ headers, method }, value, token) {
    const { payload, protectedHeader } = await jwtVerify(headers.get("dpop"), EmbeddedJWK, {
      typ: "dpop+jwt",
    });
    const isSound =
      token.jkt === (await calculateJwkThumbprint(protectedHeader.jwk)) &&
      payload.ath === createHash("sha256").update(value).digest("base64url") &&
      `${payload.htm} ${payload.htu}` === `${method} ${url}` &&
      !proofsSeen.has(payload.jti);
    proofsSeen.add(payload.jti);
    return isSound ? payload.nonce !== state.nonce && "use_dpop_nonce" : "invalid_dpop_proof";
  }

  async function close() {
    await handler.close();
    resource.close();
    listener.close().closeAllConnections();
  }

  return state;
}

/**
 * Goes through the provider's forms as `account`, with no browser. Resolves to the address outside the
 * provider that it is sent on to, which it does not open, or to `undefined` at a page with no form.
 */
export async function fillInForms(start, account) {
  const cookies = new Map();
  let [url, body] = [new URL(start), undefined];
  while (url.origin === new URL(start).origin) {
    const headers = { cookie: [...cookies.values()].join("; ") };
    const response = await fetch(url, { method: body ? "POST" : "GET", body, headers, redirect: "manual" });
    for (const cookie of response.headers.getSetCookie())
      cookies.set(cookie.split("=")[0], cookie.split(";")[0]);
    const page = await response.text();
    if (response.status >= 400) throw new Error(`${url.pathname} answered ${response.status}: ${page}`);
    const location = response.headers.get("location");
    const next = location ?? /<form[^>]* action="([^"]+)"/.exec(page)?.[1];
    if (!next) return undefined;
    const hidden = Array.from(page.matchAll(/type="hidden" name="(\w+)" value="([^"]*)"/g), (match) =>
      match.slice(1),
    );
    body = location ? undefined : new URLSearchParams([...hidden, ["login", account], ["password", "any"]]);
    url = new URL(next, url);
  }
  return url.href;
}
