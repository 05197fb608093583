import { secretValues } from "@mcpyard/config";
import { createAuth } from "@mcpyard/oauth";
import { sandbox } from "@mcpyard/testing";
import { atTheBrowser } from "@mcpyard/testing/oauth-mock";
import { oauthMock } from "@mcpyard/testing/oauth-setup";
import { expect, test, vi } from "vitest";
import { localStorage } from "../../../oauth/src/store/storage.js";
import { resolveHost } from "../host.js";
import { silentLogger } from "../logger.js";
import { openCredentialStore } from "./index.js";

const FILE = "~/.local/state/mcpyard/credentials.json";

// Windows's credential manager, with its limit on one record.
const vault = vi.hoisted(() => ({ records: new Map(), writesLeft: 0 }));
vi.mock("@napi-rs/keyring", () => ({
  AsyncEntry: class {
    constructor(_service, key) {
      this.key = key;
    }
    getPassword = async () => vault.records.get(this.key);
    deletePassword = async () => vault.records.delete(this.key);
    async setPassword(text) {
      if (text.length > 1280) throw new Error("longer than the platform limit of 2560 bytes");
      if (vault.writesLeft-- <= 0) throw new Error("locked");
      vault.records.set(this.key, text);
    }
  },
}));

function setUp(writesLeft = Number.POSITIVE_INFINITY) {
  Object.assign(vault, { records: new Map(), writesLeft });
  const [box, warnings] = [sandbox(), []];
  const env = { ...box.env, MCPYARD_CREDENTIAL_STORE: undefined, DBUS_SESSION_BUS_ADDRESS: "unused" };
  const logger = { ...silentLogger, warn: (text) => warnings.push(text) };
  return { box, warnings, host: { ...box.host, env, logger } };
}

test.each([1280, 1281, 20_000])("a secret of %i characters stays in the keychain", async (length) => {
  const { box, host, warnings } = setUp();
  const store = openCredentialStore(host);
  const secret = "é🔑x".repeat(length).slice(0, length).toWellFormed();
  await store.set("a", secret);
  expect(await openCredentialStore(host).get("a")).toBe(secret);
  expect([box.exists(FILE), warnings]).toEqual([false, []]);
  await store.delete("a");
  expect(vault.records.size).toBe(0);
});

test("replacing a long secret leaves no part behind, and readers get one whole value", async () => {
  const store = openCredentialStore(setUp().host);
  const values = [..."abcdef"].map((letter) => letter.repeat(3000));
  await store.set("a", values[0]);
  for (const value of values) {
    const [, ...seen] = await Promise.all([store.set("a", value), store.get("a"), store.get("a")]);
    expect(values).toEqual(expect.arrayContaining(seen));
  }
  await store.set("a", "short");
  expect([...vault.records.values()]).toEqual(["short"]);
});

test("a keychain that fails half way is reported, and the secret is not lost", async () => {
  const { host, warnings } = setUp(1);
  const store = openCredentialStore(host);
  await store.set("a", "x".repeat(3000));
  expect(await store.get("a")).toBe("x".repeat(3000));
  expect([vault.records.size, warnings]).toEqual([0, [expect.stringMatching(/locked.*credentials\.json/)]]);
});

test("homes that a host gives its users share no record", async () => {
  const { host, box } = setUp();
  const stores = [host.home, box.path("u1"), box.path("u2")].map((home) =>
    openCredentialStore({ ...host, home }),
  );
  for (const [index, store] of stores.entries()) await store.set("a", `${index}`);
  for (const [index, store] of stores.entries()) expect(await store.get("a")).toBe(`${index}`);
  expect([vault.records.size, vault.records.get("a")]).toEqual([3, "0"]);
});

test("such a home still opens the records that its files list, which have no tag", async () => {
  const { host, box } = setUp();
  const keys = ["oauth:tokens:0a", "oauth:client-secret:0b", "secret:mcpb/notes-0c/0.0", "secret:OWN"];
  for (const key of keys) vault.records.set(key, key);
  const other = resolveHost({ ...host, home: box.path("u1") });
  const [signIns, secrets] = [localStorage(other, "account").secrets, secretValues(other)];
  expect([
    await signIns.get("oauth:tokens:0a"),
    await signIns.get("oauth:client-secret:0b"),
    await secrets.get("mcpb/notes-0c/0.0"),
    await secrets.get("OWN"),
  ]).toEqual([...keys.slice(0, 3), undefined]);
});

test("two homes that sign in to one server share neither tokens nor a client secret", async () => {
  const { host, box } = setUp();
  const mock = await oauthMock({ clients: { app: { secret: "right" } } });
  const [own, first, second] = [host.home, box.path("u1"), box.path("u2")].map((home) =>
    createAuth(mock.url, { ...host, home, clientId: "app" }),
  );
  for (const auth of [own, first, second]) await auth.storeClientSecret(auth === second ? "wrong" : "right");
  for (const auth of [own, first]) await auth.signIn(atTheBrowser);
  await expect(second.signIn(atTheBrowser)).rejects.toMatchObject({ code: "AUTH_REFUSED" });
  await first.signOut();
  expect([(await own.status()).state, (await first.status()).state]).toEqual(["signed-in", "signed-out"]);
});
