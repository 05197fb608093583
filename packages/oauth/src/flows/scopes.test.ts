import { failure, setUpAuth } from "@mcpyard/testing/oauth-setup";
import { expect, test } from "vitest";

const advertised = { resourceMetadata: { scopes_supported: ["read", "write"] } };
const offline = { serverMetadata: { scopes_supported: ["read", "write", "admin", "offline_access"] } };

test.each([
  ["configured scopes win", { ...advertised, challengeScope: "write" }, "read", "read"],
  ["offline_access is added when advertised", { ...advertised, ...offline }, "read", "read offline_access"],
  ["the challenge beats the resource's list", { ...advertised, challengeScope: "write" }, undefined, "write"],
  ["the resource's list comes next", advertised, undefined, "read write"],
  ["the issuer's catalogue is never requested", offline, undefined, undefined],
])("%s", async (_, settings, scopes, requested) => {
  const { signIn, mock } = await setUpAuth(settings, { scopes });
  await signIn();
  expect(mock.callsTo("/authorize")[0].fields.scope).toBe(requested);
});

test("a missing scope is named, and the next sign-in adds it to the earlier ones", async () => {
  const { auth, signIn, call, another, mock } = await setUpAuth({ challengeScope: "read" });
  await signIn();
  const error = await failure(call(auth, "write"));
  expect([error.code, error.message]).toEqual(["AUTH_REQUIRED", expect.stringContaining('"write"')]);
  expect((await auth.status()).missingScopes).toEqual(["write"]);
  expect(await call()).toBe("hello done");

  expect((await signIn({}, another())).scopes).toEqual(["read", "write"]);
  expect(await call(auth, "write")).toBe("write done");
  expect(mock.refreshes()).toEqual([]);
});

test("a scope that was asked for and not granted is not asked for in a loop", async () => {
  const { auth, signIn, call, mock } = await setUpAuth({
    challengeScope: "write",
    tokenAnswer: { scope: "read" },
  });
  await signIn();
  for (const grant of mock.access.values()) grant.scope = "read";
  expect((await failure(call(auth, "write"))).code).toBe("SCOPE_INSUFFICIENT");
  expect((await signIn()).outcome).toBe("already-signed-in");
});

test("a scope that the issuer refuses does not block later sign-ins", async () => {
  const { auth, signIn, call, mock } = await setUpAuth({ challengeScope: "read" });
  await signIn();
  await failure(call(auth, "write"));
  mock.authorizationAnswer = { error: "invalid_scope" };
  await failure(signIn());
  mock.authorizationAnswer = {};
  expect((await signIn({ force: true })).scopes).toEqual(["read"]);
});

test("a server cannot widen configured scopes, nor can a wider sign-in serve them", async () => {
  const { auth, signIn, call, another } = await setUpAuth({}, { scopes: "read" });
  await signIn({}, another({ scopes: "read write" }));
  expect((await failure(call())).code).toBe("AUTH_REQUIRED");
  await signIn();
  const error = await failure(call(auth, "write"));
  expect(error.message).toContain('"write"');
  expect(error.hint).toContain("oauth.scopes");
  expect((await signIn({ force: true })).scopes).toEqual(["read"]);
});
