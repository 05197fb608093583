import { setTimeout as sleep } from "node:timers/promises";
import { redirectFrom } from "@mcpyard/testing/oauth-mock";
import { failure, passTime, setUpAuth } from "@mcpyard/testing/oauth-setup";
import { expect, test } from "vitest";

async function setUp(store = new Map()) {
  const all = await setUpAuth({}, { store, redirectUri: "https://app.example.test/callback" });
  const as = (user) => all.another({ user });
  const begin = async (user) => redirectFrom((await as(user).beginSignIn()).url);
  return { ...all, store, as, begin, connect: async (user) => as(user).finishSignIn(await begin(user)) };
}

test("each user has a sign-in of their own in the store, and no file is written", async () => {
  const { as, connect, call, box, store } = await setUp();
  await Promise.all([connect("u1").then(() => connect("u2")), failure(call(as("u3")))]);
  expect([await call(as("u1"), "who"), await call(as("u2"), "who")]).toEqual(["account 1", "account 2"]);
  expect(await as("u1").signOut()).toEqual({ outcome: "revoked" });
  expect([(await as("u1").status()).state, await call(as("u2"), "who")]).toEqual(["signed-out", "account 2"]);
  await as("u2").signOut();
  expect([...store.values()].join()).not.toContain("CANARY");
  expect(box.exists("~/.local")).toBe(false);
});

test("users are kept apart in the default store too", async () => {
  const { signIn, another, call } = await setUpAuth();
  await signIn({}, another({ user: "u1" }));
  expect(await call(another({ user: "u1" }))).toBe("hello done");
  for (const stranger of [another({ user: "u2" }), another()])
    expect((await failure(call(stranger))).code).toBe("AUTH_REQUIRED");
});

test.each([undefined, null, "", " ", 7])("the user %j is refused", async (user) => {
  const { as } = await setUp();
  expect(() => as(user)).toThrow('"user" must be text');
});

test("instances that share a slow store with no lock redeem a token once", async () => {
  const values = new Map();
  const slowly = (step) => sleep(Math.random() * 5).then(step);
  const { as, connect, call, mock } = await setUp({
    get: (key) => slowly(() => values.get(key) ?? null),
    set: (key, value) => slowly(() => values.set(key, value)),
    delete: (key) => slowly(() => values.delete(key)),
  });
  await connect("u1");
  mock.access.clear();
  const answers = await Promise.all(Array.from({ length: 6 }, () => call(as("u1"), "who")));
  expect([new Set(answers), mock.refreshes().length]).toEqual([new Set(["account 1"]), 1]);
});

test("a redirect counts only if it is recent, among the last five, and from the issuer", async () => {
  const { as, begin, mock } = await setUp();
  const refusal = async (redirect) => (await failure(as("u1").finishSignIn(redirect))).code;
  const redirects = [];
  for (let tab = 0; tab < 6; tab++) redirects.push(await begin("u1"));
  expect(await refusal(redirects[0])).toBe("REDIRECT_INVALID");
  expect(await refusal("/callback?code=x")).toBe("REDIRECT_INVALID");
  expect(await refusal(redirects[1].replace(/iss=[^&]*/, "iss=other"))).toBe("AUTH_RESPONSE_INVALID");
  expect(mock.callsTo("/token")).toEqual([]);
  expect((await as("u1").finishSignIn(redirects[2])).outcome).toBe("signed-in");
  passTime(601);
  expect(await refusal(redirects[3])).toBe("REDIRECT_INVALID");
});
