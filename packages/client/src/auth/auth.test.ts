import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:https";
import { getRequestListener } from "@hono/node-server";
import { addServer, resolveServer } from "@mcpyard/config";
import { forgetServer } from "@mcpyard/manage";
import { sandbox } from "@mcpyard/testing";
import { atTheBrowser } from "@mcpyard/testing/oauth-mock";
import { CREDENTIALS, failure, oauthMock, passTime } from "@mcpyard/testing/oauth-setup";
import { approveServer, describeEntry, loadServers, requireApproved, reviewServer } from "@mcpyard/trust";
import { describe, expect, onTestFinished, test } from "vitest";
import { connectingAuth, signedInIdentity } from "./connecting.js";
import { signIn, signInStatus, signOut } from "./index.js";

async function setUp(settings) {
  const [mock, box] = [await oauthMock(settings), sandbox()];
  box.write("../other/.git/HEAD", "");
  const at = (host) => ({
    host,
    server: (name) => requireApproved(loadServers(host), name),
    add: (name, scope, more) =>
      addServer(name, { type: "http", url: mock.url, ...more }, { ...host, scope, ifExists: "replace" }),
    approve: (name) => approveServer(name, reviewServer(name, host).digest, host),
    login: (name, more) => signIn(at(host).server(name), { ...host, ...atTheBrowser, ...more }),
    state: async (name) => (await signInStatus(at(host).server(name), host)).state,
    remove: async (name, scope) => (await forgetServer(name, { ...host, scope })).forgotSignIn,
    async request(name, transport = fetch) {
      const server = at(host).server(name);
      const resolved = await resolveServer(server, host);
      const init = { method: "POST", body: '{"id":1,"method":"tools/list"}' };
      const { url } = resolved.definition;
      const send = (headers?) => transport(url, { ...init, headers });
      const response = await (connectingAuth(server, resolved, host)?.authorize({ url }, send) ?? send());
      return { status: response.status, resolved };
    },
  });
  return { mock, box, at, ...at(box.host), elsewhere: at({ ...box.host, cwd: box.path("../other") }) };
}

test("an entry that is not approved is refused at run time, before any request", async () => {
  const { add, host, mock } = await setUp();
  await add("docs", "project");
  const [{ entry }] = loadServers(host).statuses;
  for (const action of [signIn, signOut, signInStatus]) {
    expect((await failure(action(entry, host))).code).toBe("NOT_APPROVED");
  }
  expect(mock.calls).toEqual([]);
});

test("a review shows every sign-in setting, and no literal secret", async () => {
  const { box, host } = await setUp();
  const shown = {
    kid: "k1",
    privateKeyFile: "~/k.pem",
    resource: false,
    assumePkce: true,
    dpop: true,
    clientSecret: "${KEY}",
  };
  const authorizationParams = { audience: "api", max_age: 0, id_token_hint: "CANARY" };
  const oauth = { ...shown, privateKey: "CANARY", authorizationParams };
  box.write(".mcp.json", { mcpServers: { docs: { url: "https://x.test/mcp", oauth } } });
  const review = describeEntry(loadServers(host).statuses[0].entry, box.cwd).join("\n");
  expect(JSON.parse(/^OAuth +(.*)/m.exec(review)[1])).toEqual({
    ...shown,
    privateKey: "***",
    authorizationParams: { ...authorizationParams, id_token_hint: "***" },
  });
  expect(review).toContain("KEY and proof of the key in ~/k.pem");
});

test("a helper's headers get a sign-in, its refresh and its revocation past a gateway", async () => {
  const { add, login, request, mock, server, host } = await setUp();
  mock.intercept = ({ path, headers }) =>
    path !== "/authorize" &&
    path !== "/a/mcp" &&
    headers["x-gate"] !== "open" &&
    new Response(null, { status: 403 });
  await add("docs", "user", { headersHelper: `echo '{"X-Gate": "open"}'` });
  expect((await login("docs")).outcome).toBe("signed-in");
  expect(mock.calls[0]).toMatchObject({ path: "/a/mcp", headers: { "x-gate": "open" } });
  mock.access.clear();
  expect((await request("docs")).status).toBe(200);
  expect(await signOut(server("docs"), host)).toEqual({ outcome: "revoked" });
  await add("docs", "user", { headersHelper: `echo '{"Authorization": "Bearer own"}'` });
  expect((await failure(login("docs"))).code).toBe("SIGN_IN_UNUSED");
});

test("a sign-in and its revocation use the entry's private authority and client certificate", async () => {
  const front = createServer().listen(0, "127.0.0.1");
  onTestFinished(() => void front.close().closeAllConnections());
  await once(front, "listening");
  const { add, login, mock, box, server, host } = await setUp({
    origin: `https://127.0.0.1:${front.address().port}`,
  });
  const request = "req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1";
  execFileSync("openssl", `${request} -keyout key.pem -out cert.pem`.split(" "), {
    cwd: box.cwd,
    stdio: "pipe",
  });
  const cert = box.read("cert.pem");
  front.setSecureContext({ key: box.read("key.pem"), cert, ca: cert });
  Object.assign(front, { requestCert: true, rejectUnauthorized: true });
  const pass = async (sent) =>
    mock.fetch(sent.url, {
      method: sent.method,
      headers: sent.headers,
      body: (await sent.text()) || undefined,
    });
  front.on("request", getRequestListener(pass, { overrideGlobalObjects: false }));
  const browser = { onPrompt: async ({ url }) => void (await mock.fetch(url)) };

  await add("docs", "local", { tls: { caFile: "cert.pem" } });
  expect((await failure(login("docs", browser))).code).toBe("AUTH_UNREACHABLE");
  await add("docs", "local", { tls: { caFile: "cert.pem", certFile: "cert.pem", keyFile: "key.pem" } });
  expect((await login("docs", browser)).outcome).toBe("signed-in");
  expect(await signOut(server("docs"), host)).toEqual({ outcome: "revoked" });
});

test("a sign-in does not follow its name to another URL", async () => {
  const { add, login, request } = await setUp();
  await add("docs", "user");
  await login("docs");
  const other = await oauthMock();
  await add("docs", "local", { url: other.url });
  expect((await failure(request("docs"))).remedy).toEqual({ action: "login", server: "docs" });
  expect(other.calls.map((call) => call.headers.authorization)).toEqual([undefined]);
});

test("the redactor learns a refreshed token, and the identity outlasts it", async () => {
  const { add, login, request, mock, host, server } = await setUp();
  await add("docs", "user");
  await login("docs");
  const identity = await signedInIdentity((await request("docs")).resolved, host, server("docs"));
  passTime(3601);
  const { resolved } = await request("docs");
  expect(resolved.redactor.redact([...mock.access.keys()].join(" "))).toBe("*** ***");
  expect(await signedInIdentity(resolved, host, server("docs"))).toBe(identity);
  await login("docs", { force: true });
  expect([identity, undefined]).not.toContain(await signedInIdentity(resolved, host, server("docs")));
});

test("the transport's fetch never carries a request to the authorization server", async () => {
  const issuer = await oauthMock({ clients: { ci: { secret: "s3cret" } } });
  const { add, request, mock } = await setUp({ issuer: issuer.origin, access: issuer.access });
  await add("ci", "user", { oauth: { clientId: "ci", clientSecret: "s3cret", grant: "client_credentials" } });
  const origins = new Set();
  const transport = (url, init) => origins.add(new URL(url).origin) && fetch(url, init);
  expect((await request("ci", transport)).status).toBe(200);
  expect([...origins]).toEqual([mock.origin]);
});

test.each([{ headers: { authorization: "Bearer fixed" } }, { oauth: false }])(
  "%j turns sign-in off",
  async (more) => {
    const { add, login, request } = await setUp();
    await add("docs", "user");
    await login("docs");
    await add("fixed", "user", more);
    expect((await request("fixed")).status).toBe(401);
    expect((await failure(login("fixed"))).code).toBe("SIGN_IN_UNUSED");
  },
);

test("signing out works while a variable of the entry is unset", async () => {
  const { add, at, host, server } = await setUp();
  await add("docs", "user", { headers: { "x-key": "${KEY}" } });
  await at({ ...host, env: { ...host.env, KEY: "k" } }).login("docs");
  expect(await signOut(server("docs"), host)).toEqual({ outcome: "revoked" });
});

describe("removing an entry", () => {
  test("forgets its tokens and its secret, even from before an edit, and sends nothing", async () => {
    const { add, login, remove, box, mock } = await setUp({ clients: { app: { secret: "CANARY" } } });
    await add("docs", "local");
    await login("docs");
    await add("docs", "local", { oauth: { clientId: "app" } });
    await login("docs", { clientSecret: "CANARY" });
    const sent = mock.calls.length;
    expect(await remove("docs")).toBe(true);
    expect(JSON.parse(box.read(CREDENTIALS)).secrets).toEqual({});
    expect(mock.calls).toHaveLength(sent);
  });

  test("leaves the sign-in to an entry of that name in another scope, until that goes too", async () => {
    const { add, login, remove, state } = await setUp();
    await add("docs", "local");
    await add("docs", "user");
    await add("pending", "project");
    await login("docs");
    expect([await remove("docs", "local"), await state("docs")]).toEqual([false, "signed-in"]);
    expect(await remove("docs")).toBe(true);
  });

  test("leaves it to an entry of another project that uses it", async () => {
    const { add, login, remove, elsewhere } = await setUp();
    await add("docs", "local");
    await login("docs");
    await elsewhere.add("docs", "project");
    await elsewhere.approve("docs");
    await elsewhere.request("docs");
    expect([await remove("docs"), await elsewhere.state("docs")]).toEqual([false, "signed-in"]);
    expect(await elsewhere.remove("docs")).toBe(true);
  });

  test("that was pending signs nobody out", async () => {
    const { add, remove, at, host, mock } = await setUp();
    const own = at({ ...host, mcpConfig: [JSON.stringify({ mcpServers: { docs: { url: mock.url } } })] });
    await own.login("docs");
    await add("docs", "project");
    expect([await remove("docs"), await own.state("docs")]).toEqual([false, "signed-in"]);
  });

  test("works when its URL needs a variable that is unset", async () => {
    const { add, remove, at, host, mock } = await setUp();
    await add("docs", "user", { url: "${DOCS_URL}" });
    await at({ ...host, env: { ...host.env, DOCS_URL: mock.url } }).login("docs");
    expect(await remove("docs")).toBe(true);
  });
});
