import { generateKeyPairSync } from "node:crypto";
import { inspect } from "node:util";
import { failure, passTime, setUpAuth } from "@mcpyard/testing/oauth-setup";
import { expect, test } from "vitest";
import { readChallenge } from "./challenge.js";

const SECRET = "CANARY-issued";
const claimsOf = (assertion) => JSON.parse(Buffer.from(assertion.split(".")[1], "base64url"));

test.each([
  'Bearer realm="a, b", resource_metadata="https://x.test/m", scope="a b"',
  'Bearer realm="x" resource_metadata="https://x.test/m" scope="a b"',
  'bearer Resource_Metadata=https://x.test/m,scope="a b"',
  "Bearer, resource_metadata='https://x.test/m', scope='a b'",
  'Basic realm="x", scope="other", Bearer resource_metadata="https://x.test/m", scope="a b"',
  'Negotiate YII=, Bearer error_description="say \\"no\\"", resource_metadata="https://x.test/m", scope="a b"',
  'resource_metadata="https://x.test/m", scope="a b"',
])("the challenge %s is read", (header) => {
  const challenge = readChallenge(
    new Response(null, { status: 401, headers: { "www-authenticate": header } }),
  );
  expect(challenge).toMatchObject({ metadataUrl: "https://x.test/m", scopes: ["a", "b"] });
});

test.each([
  ["no token_type", () => ({ tokenAnswer: { token_type: undefined } })],
  ["the token_type bot", () => ({ tokenAnswer: { token_type: "bot" } })],
  ["a lifetime of -1", () => ({ tokenAnswer: { expires_in: -1 } })],
  ["a lifetime in words", () => ({ tokenAnswer: { expires_in: "never" } })],
  ["scopes as a list", () => ({ tokenAnswer: { scope: ["a", "b"] } })],
  ["one issuer, not in a list", ({ origin }) => ({ resourceMetadata: { authorization_servers: origin } })],
  ["no issuers", () => ({ resourceMetadata: { authorization_servers: [] } })],
  [
    "metadata's address for the issuer",
    (mock) => ({ resourceMetadata: { authorization_servers: [mock.origin + mock.serverMetadataAt] } }),
  ],
  [
    "endpoints that are paths",
    () => ({ serverMetadata: { token_endpoint: "/token", authorization_endpoint: "/authorize" } }),
  ],
  ["metadata at the root for an issuer with a path", ({ origin }) => ({ issuer: `${origin}/v1` })],
  [
    "a redirect that drops a final slash",
    ({ origin }) => ({
      serverMetadata: { token_endpoint: `${origin}/token/`, registration_endpoint: `${origin}/register/` },
      intercept: ({ path }) => path.endsWith("/") && Response.redirect(origin + path.slice(0, -1), 307),
    }),
  ],
  ["no resource", () => ({ resourceMetadata: { resource: undefined } })],
  ["its own resource second", ({ url }) => ({ resourceMetadata: { resource: ["https://other.test", url] } })],
  [
    "text for a list and a flag",
    () => ({
      serverMetadata: {
        code_challenge_methods_supported: "S256",
        authorization_response_iss_parameter_supported: "true",
      },
    }),
  ],
  [
    "a 403 and a relative address for a stranger",
    (mock) => ({
      resourceMetadataAt: "/m",
      intercept: ({ path, headers }) =>
        path === "/a/mcp" &&
        !mock.access.has(headers.authorization?.slice(7)) &&
        new Response(null, {
          status: 403,
          headers: { "www-authenticate": `Bearer error="invalid_token", resource_metadata="/m"` },
        }),
    }),
  ],
])("a provider with %s signs in and refreshes", async (_, bend) => {
  const { signIn, call, mock } = await setUpAuth();
  Object.assign(mock, bend(mock));
  expect((await failure(call())).code).toBe("AUTH_REQUIRED");
  await signIn();
  mock.access.clear();
  expect(await call()).toBe("hello done");
  expect(mock.callsTo("/token").map(({ fields }) => fields.resource)).toEqual([mock.url, mock.url]);
});

test.each([
  ["none", "post", { error: "invalid_request", error_description: "Client secret is required" }],
  ["none", "post", { message: "Required parameter: client_secret" }],
  ["none", "basic", { error: "invalid_client" }],
  ["client_secret_basic", "post", { error: "invalid_client" }],
  ["client_secret_post", "none", { error: "invalid_client" }],
])(
  "a client that is registered with %s and must use %s finds that out once",
  async (method, wanted, refusal) => {
    const { signIn, call, mock } = await setUpAuth({
      clients: { issued: { secret: wanted === "none" ? undefined : SECRET } },
    });
    const wayOf = ({ fields, headers }) =>
      headers.authorization ? "basic" : fields.client_secret ? "post" : "none";
    mock.intercept = (request) =>
      request.path === "/register"
        ? Response.json({ client_id: "issued", client_secret: SECRET, token_endpoint_auth_method: method })
        : request.path === "/token" && wayOf(request) !== wanted && Response.json(refusal, { status: 422 });
    await signIn();
    mock.access.clear();
    expect(await call()).toBe("hello done");
    expect(mock.refreshes().map(wayOf)).toEqual([wanted]);
  },
);

test.each([
  [false, undefined],
  ["false", undefined],
  ["api://app", "api://app"],
])("resource: %j counts in every request", async (resource, sent) => {
  const settings = { needsResource: false, resourceMetadata: { resource: "api://app" } };
  const { signIn, call, mock } = await setUpAuth(settings, { resource });
  await signIn();
  mock.access.clear();
  await call();
  const requests = [...mock.callsTo("/authorize"), ...mock.callsTo("/token")];
  expect(requests.map(({ fields }) => fields.resource)).toEqual([sent, sent, sent]);
});

test("another origin's resource is refused until the entry names that very one", async () => {
  const resource = "https://other.test/mcp";
  const { signIn, another } = await setUpAuth({ resourceMetadata: { resource } });
  for (const options of [{}, { resource: false }, { resource: "https://third.test" }])
    expect((await failure(signIn({}, another(options)))).hint).toContain(`"resource": "${resource}"`);
  expect((await signIn({}, another({ resource }))).outcome).toBe("signed-in");
});

test.each(["state", "redirect_uri", "code_challenge_method", "client_id", "response_type", "request_uri"])(
  "authorizationParams cannot set %s",
  async (name) => {
    const { signIn, mock } = await setUpAuth({}, { authorizationParams: { [name]: "" } });
    expect((await failure(signIn())).code).toBe("OPTION_INVALID");
    expect([...mock.callsTo("/register"), ...mock.callsTo("/authorize")]).toEqual([]);
  },
);

test("a template for the issuer lets any tenant answer, and no other host", async () => {
  const { signIn, mock, another } = await setUpAuth();
  const auth = another({ authServerMetadataUrl: mock.origin + mock.serverMetadataAt });
  mock.serverMetadata = { issuer: `${mock.origin}/{tenantid}/v2.0` };
  mock.authorizationAnswer = { iss: `https://other.test/${crypto.randomUUID()}/v2.0` };
  expect((await failure(signIn({}, auth))).code).toBe("AUTH_RESPONSE_INVALID");
  mock.authorizationAnswer = { iss: `${mock.origin}/${crypto.randomUUID()}/v2.0` };
  expect((await signIn({}, auth)).outcome).toBe("signed-in");
});

test("a machine client sends its audience each time, and asserts to the endpoint where it must", async () => {
  const privateKey = generateKeyPairSync("ed25519").privateKey.export({ format: "pem", type: "pkcs8" });
  const options = {
    clientId: "ci",
    privateKey,
    grant: "client_credentials",
    authorizationParams: { audience: "api" },
  };
  const { call, mock } = await setUpAuth({ clients: { ci: {} } }, options);
  mock.accepts = ({ asked }) => asked.audience === "api";
  mock.refuse = ({ fields }) =>
    claimsOf(fields.client_assertion).aud === mock.issuer && { error: "invalid_client" };
  await call();
  passTime(3601);
  expect(await call()).toBe("hello done");
  const audiences = mock.callsTo("/token").map(({ fields }) => claimsOf(fields.client_assertion).aud);
  expect(audiences).toEqual([mock.issuer, `${mock.origin}/token`, `${mock.origin}/token`]);
});

test.each(["CANARY", '{"kty":"RSA","d":"CANARY"}'])(
  "the unusable key %s is named and not quoted",
  async (privateKey) => {
    const { call } = await setUpAuth({}, { clientId: "ci", privateKey, grant: "client_credentials" });
    const error = await failure(call());
    expect(error.message).toBe("oauth.privateKey does not hold a usable private key");
    expect(inspect(error, { depth: 9 })).not.toContain("CANARY");
  },
);

test.each([
  ["bad_refresh_token", "AUTH_REQUIRED", false],
  ["invalid_refresh_token", "AUTH_REQUIRED", false],
  ["ratelimited", "REFRESH_FAILED", true],
  ["internal_error", "REFRESH_FAILED", true],
])("HTTP 200 with the error %s is %s", async (error, code, renewable) => {
  const { signIn, call, mock, auth } = await setUpAuth();
  await signIn();
  mock.access.clear();
  mock.refuse = () => Response.json({ ok: false, error });
  expect([(await failure(call())).code, (await auth.status()).renewable]).toEqual([code, renewable]);
});

test("after an early refresh has failed, a refused token is renewed at once and nobody must sign in", async () => {
  const { signIn, call, mock } = await setUpAuth();
  await signIn();
  passTime(3550);
  mock.refuse = () => new Response(null, { status: 503 });
  await call();
  mock.access.clear();
  expect((await failure(call())).code).toBe("REFRESH_FAILED");
  mock.refuse = undefined;
  expect(await call()).toBe("hello done");
});
