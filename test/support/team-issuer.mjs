// A real OpenID provider that signs access tokens as JWTs, for whatever resource is asked for.
import { once } from "node:events";
import { createServer } from "node:http";
import { exportJWK, generateKeyPair, SignJWT } from "jose";
import Provider from "oidc-provider";

/** `lifetime` is in seconds, and can be changed. Each of `machines` is a client that `tokenOf` signs in as. */
export async function startIssuer({ machines = ["robot"], port = 0 } = {}) {
  const listener = createServer().listen(port, "127.0.0.1");
  await once(listener, "listening");
  const issuer = `http://127.0.0.1:${listener.address().port}`;
  const { privateKey } = await generateKeyPair("RS256", { extractable: true });
  const kid = crypto.randomUUID();
  const state = {
    issuer,
    lifetime: 600,
    /** A token from the provider's own endpoint. Its subject is the machine's name. */
    async tokenOf(machine, resource) {
      const body = new URLSearchParams({ grant_type: "client_credentials", resource, scope: "tools" });
      const headers = { authorization: `Basic ${btoa(`${machine}:secret`)}` };
      return (await (await fetch(`${issuer}/token`, { method: "POST", headers, body })).json()).access_token;
    },
    /** A token under the provider's key, with claims that it would not give. */
    sign: (claims) =>
      new SignJWT({ iss: issuer, sub: "ann", exp: Math.floor(Date.now() / 1_000) + 600, ...claims })
        .setProtectedHeader({ alg: "RS256", kid })
        .sign(privateKey),
    close: () => new Promise((closed) => listener.close(closed).closeAllConnections()),
  };
  const provider = new Provider(issuer, {
    jwks: { keys: [{ ...(await exportJWK(privateKey)), kid }] },
    clients: machines.map((client_id) => ({
      client_id,
      client_secret: "secret",
      grant_types: ["client_credentials"],
      response_types: [],
    })),
    scopes: ["openid", "offline_access", "tools"],
    cookies: { keys: ["for tests"] },
    findAccount: (_, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
    ttl: {
      ...Object.fromEntries(["Grant", "Interaction", "Session", "RefreshToken"].map((name) => [name, 600])),
      AccessToken: () => state.lifetime,
      ClientCredentials: () => state.lifetime,
    },
    features: {
      registration: { enabled: true },
      clientCredentials: { enabled: true },
      resourceIndicators: {
        getResourceServerInfo: (_, audience) => ({ scope: "tools", audience, accessTokenFormat: "jwt" }),
      },
    },
  });
  listener.on("request", provider.callback());
  return state;
}
