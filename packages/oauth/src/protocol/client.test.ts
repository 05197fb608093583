import { CREDENTIALS, failure, oauthMock, passTime, setUpAuth } from "@mcpyard/testing/oauth-setup";
import { expect, test } from "vitest";

const confidential = { clients: { app: { secret: "CANARY-secret" } } };
const machine = { clientId: "app", clientSecret: "CANARY-secret", grant: "client_credentials" };

test("a configured client is used, and nothing is registered", async () => {
  const { signIn, mock } = await setUpAuth({ clients: { app: {} } }, { clientId: "app" });
  await signIn();
  expect(mock.callsTo("/register")).toEqual([]);
});

test.each([
  ["is not offered", { serverMetadata: { registration_endpoint: undefined } }],
  ["is refused", { intercept: ({ path }) => path === "/register" && new Response(null, { status: 400 }) }],
])("when registration %s, the error gives the settings and the redirect URI", async (_, settings) => {
  const { signIn } = await setUpAuth(settings);
  const { code, hint } = await failure(signIn());
  expect(code).toBe("CLIENT_REQUIRED");
  expect(hint).toMatch(/http:\/\/localhost:(\d+)\/callback.*`clientId: "ID"` `callbackPort: \1`/s);
});

test.each([true, false])("a metadata document is the client only where supported: %s", async (supported) => {
  const clientMetadataUrl = "https://app.example.test/client.json";
  const serverMetadata = { client_id_metadata_document_supported: supported };
  const { signIn, mock } = await setUpAuth(
    { serverMetadata, clients: { [clientMetadataUrl]: {} } },
    { clientMetadataUrl },
  );
  await signIn();
  expect(mock.callsTo("/authorize")[0].fields.client_id === clientMetadataUrl).toBe(supported);
});

test.each(["CANARY-secret\n", "\ufeffCANARY-secret\r\n\r\n"])(
  "a secret file is read as saved: %j",
  async (text) => {
    const { signIn, box } = await setUpAuth(confidential, { clientId: "app", clientSecretFile: "~/secret" });
    box.write("~/secret", text);
    expect((await signIn()).outcome).toBe("signed-in");
    expect(box.read(CREDENTIALS)).not.toContain("CANARY-secret");
  },
);

test.each([undefined, "", "one\ntwo"])("a secret file that holds %j is named", async (text) => {
  const { signIn, box } = await setUpAuth(confidential, { clientId: "app", clientSecretFile: "secret" });
  if (text !== undefined) box.write("secret", text);
  const { code, message } = await failure(signIn());
  expect([code, message.includes(box.path("secret"))]).toEqual(["CLIENT_SECRET_INVALID", true]);
});

test("a stored secret outlasts signing out, and goes to no other server", async () => {
  const { auth, signIn, another } = await setUpAuth(confidential, { clientId: "app" });
  await auth.storeClientSecret("CANARY-secret\n");
  await signIn();
  await auth.signOut();
  expect((await signIn()).outcome).toBe("signed-in");
  const other = await oauthMock(confidential);
  expect((await failure(signIn({}, another({}, other.url)))).hint).toContain("To give a secret");
});

test("a secret in the environment is not sent unasked", async () => {
  const { signIn, box, another } = await setUpAuth(confidential, { clientId: "app" });
  const auth = another({ env: { ...box.env, MCPYARD_CLIENT_SECRET: "CANARY-secret" } });
  expect((await failure(signIn({}, auth))).reason).toBe("invalid_client");
});

test("a configured client never goes to a second issuer, even after signing out", async () => {
  const { auth, mock, call, signIn, another } = await setUpAuth(confidential, machine);
  await call();
  await auth.signOut();
  const usurper = await oauthMock(confidential);
  mock.issuer = usurper.origin;
  expect((await failure(call())).code).toBe("ISSUER_CHANGED");
  expect((await failure(signIn({ force: true }))).code).toBe("ISSUER_CHANGED");
  expect(usurper.callsTo("/token")).toEqual([]);
  const moved = another({ authServerMetadataUrl: usurper.origin + usurper.serverMetadataAt });
  expect((await signIn({}, moved)).issuer).toBe(usurper.origin);
});

test("client credentials need no sign-in, and are fetched once for parallel calls", async () => {
  const { mock, call, another } = await setUpAuth({ ...confidential, challengeScope: "read" }, machine);
  await Promise.all([call(), call(), call(another())]);
  passTime(3601);
  expect(await call()).toBe("hello done");
  expect(mock.callsTo("/token").map(({ fields }) => fields.scope)).toEqual(["read", "read"]);
});

test("a secret that needs escaping goes in the body where the server allows", async () => {
  const serverMetadata = {
    token_endpoint_auth_methods_supported: ["client_secret_basic", "client_secret_post"],
  };
  const settings = { serverMetadata, clients: { app: { secret: "a+b/c=" } } };
  const { mock, call } = await setUpAuth(settings, { ...machine, clientSecret: "a+b/c=" });
  await call();
  expect(mock.callsTo("/token")[0].fields.client_secret).toBe("a+b/c=");
});

test("a token endpoint's redirect is not followed", async () => {
  const { mock, call } = await setUpAuth(confidential, machine);
  mock.intercept = ({ path }) => path === "/token" && Response.redirect(`${mock.origin}/elsewhere`, 307);
  expect((await failure(call())).code).toBe("AUTH_FAILED");
  expect(mock.callsTo("/elsewhere")).toEqual([]);
});
