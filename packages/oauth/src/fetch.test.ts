import { readdirSync, rmSync, statSync } from "node:fs";
import { inspect } from "node:util";
import { CREDENTIALS, failure, oauthMock, passTime, setUpAuth } from "@mcpyard/testing/oauth-setup";
import { expect, test } from "vitest";

const STATE = "~/.local/state/mcpyard";

async function signedIn(settings, options) {
  const setup = await setUpAuth(settings, options);
  await setup.signIn();
  await setup.call();
  return setup;
}

const onToken = (answer) => (call) => call.path === "/token" && answer(call);

test("without a sign-in, a request says what to run, and starts nothing", async () => {
  const { call, mock } = await setUpAuth({}, { server: "docs" });
  expect(await failure(call())).toMatchObject({
    code: "AUTH_REQUIRED",
    remedy: { action: "login", server: "docs" },
  });
  expect(mock.calls).toHaveLength(1);
});

test("a valid token is used from memory", async () => {
  const { call, box } = await signedIn();
  box.write(CREDENTIALS, "unreadable");
  passTime(60);
  expect(await call()).toBe("hello done");
});

test("a token goes to no other origin or URL, and never replaces the caller's own", async () => {
  const { auth, mock, another } = await signedIn();
  const other = await oauthMock();
  expect((await auth.fetch(other.url)).status).toBe(401);
  await failure(another({}, other.url).fetch(other.url));
  await failure(another({}, `${mock.url}?tenant=2`).fetch(mock.url));
  expect([...other.calls, mock.calls.at(-1)].map((call) => call.headers.authorization)).toEqual([
    undefined,
    undefined,
    undefined,
  ]);
  expect((await auth.fetch(mock.url, { headers: { Authorization: "Bearer mine" } })).status).toBe(401);
});

test("a token is refreshed ahead of its end, once for parallel calls, keeping the identity", async () => {
  const { auth, call, mock, another } = await signedIn();
  const [identity, before] = [auth.identity(), mock.callsTo("/a/mcp").length];
  passTime(3550);
  await Promise.all([auth, auth, auth, another(), another()].map((through) => call(through)));
  expect(mock.refreshes()).toHaveLength(1);
  expect(mock.callsTo("/a/mcp")).toHaveLength(before + 5);
  expect(auth.identity()).toBe(identity);
});

test("a 401 causes one refresh for parallel calls, and each is sent again", async () => {
  const { auth, call, mock, another } = await signedIn();
  mock.access.clear();
  const asRequest = auth.fetch(
    new Request(mock.url, { method: "POST", body: '{"id":1,"method":"tools/list"}' }),
  );
  await Promise.all([call(), call(), call(another())]);
  expect((await (await asRequest).json()).result.tools).toHaveLength(2);
  expect(mock.refreshes()).toHaveLength(1);
});

test("a dead token that another process left behind is refreshed too", async () => {
  const { call, mock, another } = await signedIn();
  mock.access.clear();
  await call(another());
  mock.access.clear();
  passTime(1);
  expect(await call()).toBe("hello done");
  expect(mock.refreshes()).toHaveLength(2);
});

test("tokens that are out of reach, as in a locked keychain, are reported and not given up", async () => {
  const { auth, call, box, another } = await signedIn();
  const stored = box.read(CREDENTIALS);
  rmSync(box.path(CREDENTIALS));
  expect((await failure(call(another()))).hint).toContain("keychain");
  box.write(CREDENTIALS, stored);
  expect([await call(another()), auth.identity()]).toEqual(["hello done", expect.any(String)]);
});

test("a server that accepts no token does not cause a refresh for every call", async () => {
  const { call, mock } = await signedIn();
  mock.intercept = ({ path }) => path === "/a/mcp" && new Response(null, { status: 401 });
  for (let round = 0; round < 3; round++) expect((await failure(call())).code).toBe("AUTH_REQUIRED");
  expect(mock.refreshes()).toHaveLength(1);
  mock.intercept = undefined;
  expect(await call()).toBe("hello done");
});

test.each([
  ["a 503", () => Response.json({ error: "invalid_grant" }, { status: 503 })],
  ["a 429", () => Response.json({ error: "too_many" }, { status: 429 })],
  ["a captive portal", () => new Response("<html>")],
  ["a firewall's 403", () => new Response("blocked", { status: 403 })],
])("a refresh that meets %s keeps the tokens", async (_, answer) => {
  const { call, mock, another } = await signedIn();
  mock.intercept = onToken(answer);
  passTime(3550);
  expect([await call(), await call()]).toEqual(["hello done", "hello done"]);
  expect(mock.refreshes()).toHaveLength(1);
  passTime(60);
  expect((await failure(call())).code).toBe("REFRESH_FAILED");
  mock.intercept = undefined;
  expect(await call(another())).toBe("hello done");
});

test("a cancelled call stops waiting, and the refresh that it began is still saved", async () => {
  const { auth, call, mock, another } = await signedIn();
  const stop = new AbortController();
  let release;
  mock.intercept = onToken(
    () =>
      new Promise((resolve) => {
        release = resolve;
        stop.abort();
      }),
  );
  passTime(3601);
  expect((await failure(call(auth, "hello", stop.signal))).name).toBe("AbortError");
  release();
  expect(await call(another())).toBe("hello done");
  expect(mock.refreshes()).toHaveLength(1);
});

test("a dead refresh token is offered once, and its echo is masked", async () => {
  const { auth, call, mock, another, box } = await signedIn();
  mock.intercept = onToken(({ fields }) =>
    Response.json(
      { error: "invalid_grant", error_description: `No ${fields.refresh_token}` },
      { status: 400 },
    ),
  );
  passTime(3601);
  mock.access.clear();
  const error = await failure(call());
  expect(error.code).toBe("AUTH_REQUIRED");
  expect(inspect(error, { depth: 9 })).not.toContain("CANARY");
  for (const through of [auth, another()]) expect((await failure(call(through))).code).toBe("AUTH_REQUIRED");
  expect(mock.refreshes()).toHaveLength(1);
  expect([(await auth.status()).state, auth.identity()]).toEqual(["expired", undefined]);
  expect(box.read(CREDENTIALS)).not.toContain("CANARY");
});

test("an unusable token answer is not quoted", async () => {
  const { signIn } = await setUpAuth({ tokenAnswer: { access_token: "CANARY\r\nx-injected: 1" } });
  const error = await failure(signIn());
  expect(error.code).toBe("AUTH_FAILED");
  expect(inspect(error, { depth: 9 })).not.toContain("CANARY");
});

test("loose answers are taken, and a refresh token that does not rotate is kept", async () => {
  const { call, mock } = await signedIn({
    tokenAnswer: { scope: null, expires_in: "3600", id_token: "junk" },
  });
  mock.intercept = onToken(() =>
    Response.json({ access_token: [...mock.access.keys()][0], token_type: "bearer", expires_in: 3600 }),
  );
  for (const _ of [1, 2]) {
    passTime(3601);
    await call();
  }
  const [first, second] = mock.refreshes().map(({ fields }) => fields.refresh_token);
  expect([first, second]).toEqual([expect.stringContaining("refresh"), first]);
});

test("a running process follows a sign-out and a sign-in that happen elsewhere", async () => {
  const { call, another, signIn } = await signedIn({ serverMetadata: { revocation_endpoint: undefined } });
  expect((await another().signOut()).outcome).toBe("forgotten");
  passTime(6);
  expect((await failure(call())).code).toBe("AUTH_REQUIRED");
  await signIn({}, another());
  expect(await call()).toBe("hello done");
});

test("signing out revokes and forgets, under every set of scopes", async () => {
  const { auth, mock, box, signIn, another } = await signedIn();
  await signIn({}, another({ scopes: "read" }));
  expect(await auth.signOut()).toEqual({ outcome: "revoked" });
  expect([...mock.access.values()].map((grant) => grant.revoked)).toEqual([true, true]);
  expect(box.read(CREDENTIALS)).not.toContain("CANARY");
  expect(await auth.signOut()).toEqual({ outcome: "not-signed-in" });
});

test("signing out works while the server is down, and says what was not done", async () => {
  const { auth, mock } = await signedIn();
  mock.close();
  expect(await auth.signOut()).toEqual({ outcome: "forgotten", reason: expect.stringContaining("reached") });
  expect(await auth.status()).toEqual({ state: "signed-out" });
});

test("tokens are in one private file, and the caller is told each for masking", async () => {
  const told = [];
  const { box, call } = await signedIn({}, { onSecret: (secret) => told.push(secret) });
  passTime(3601);
  await call();
  expect(
    readdirSync(box.path(STATE)).filter((name) => box.read(`${STATE}/${name}`).includes("CANARY")),
  ).toEqual(["credentials.json"]);
  expect(statSync(box.path(CREDENTIALS)).mode & 0o777).toBe(0o600);
  const stored = box.read(CREDENTIALS).match(/CANARY[\w-]+/g);
  expect(stored).toHaveLength(2);
  expect(told).toEqual(expect.arrayContaining(stored));
});

test("a damaged list of sign-ins stops only the servers that need one, and is kept", async () => {
  const { auth, box, call, mock } = await setUpAuth();
  box.write(`${STATE}/sign-ins.json`, "{");
  expect((await auth.fetch(mock.origin + mock.serverMetadataAt)).status).toBe(200);
  expect((await failure(call())).code).toBe("STATE_CORRUPT");
  expect(box.read(`${STATE}/sign-ins.json`)).toBe("{");
});

test("a rotated token that cannot be saved goes on working in this process", async () => {
  const { box, call, mock } = await signedIn();
  const blocker = box.write(`${CREDENTIALS}.lock`, "");
  passTime(3601);
  await call();
  rmSync(blocker);
  passTime(3601);
  expect(await call()).toBe("hello done");
  expect(mock.refreshes()).toHaveLength(2);
});
