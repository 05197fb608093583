import { readFileSync } from "node:fs";
import { join } from "node:path";
import { resolveServer } from "@mcpyard/config";
import { forgetServer } from "@mcpyard/manage";
import { createAuth } from "@mcpyard/oauth";
import { repoRoot, sandbox } from "@mcpyard/testing";
import { jwt } from "@mcpyard/testing/oauth-providers";
import { CREDENTIALS, oauthMock, passTime } from "@mcpyard/testing/oauth-setup";
import { loadServers, requireApproved } from "@mcpyard/trust";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { connectingAuth } from "./connecting.js";
import { signedInAccounts, signIn, signOut } from "./index.js";

const STATE = "~/.local/state/mcpyard";
const OUT = "AUTH_REQUIRED";

async function setUp(settings) {
  const [mock, box] = [await oauthMock(settings), sandbox()];
  box.write("../other/.git/HEAD", "");
  const browser = { openBrowser: false, onPrompt: async ({ url }) => void (await mock.fetch(url)) };
  const entries = (names = "") =>
    Object.fromEntries((names.match(/\w+/g) ?? []).map((name) => [name, { url: mock.url }]));

  function at(cwd) {
    const host = { ...box.host, cwd, fetch: mock.fetch };
    const server = (name) => requireApproved(loadServers(host), name);
    async function whoIs(name) {
      const { fetch } = connectingAuth(server(name), await resolveServer(server(name), host), host);
      const body = JSON.stringify({ id: 1, method: "tools/call", params: { name: "who" } });
      return fetch(mock.url, { method: "POST", body }).then(
        async (response) => Number((await response.json()).result.content[0].text.split(" ")[1]),
        (error) => error.code,
      );
    }
    return {
      host,
      login: (name, more) => signIn(server(name), { ...host, ...browser, ...more, force: true }),
      logout: (name) => signOut(server(name), host),
      remove: async (name) => (await forgetServer(name, host)).forgotSignIn,
      /** The number of the account that each entry acts as. */
      who: (names) => Promise.all(names.split(" ").map(whoIs)),
    };
  }
  return {
    mock,
    box,
    browser,
    ...at(box.cwd),
    other: at(box.path("../other")),
    /** Rewrites the user config, as a person with an editor would. */
    edit: ({ user, here, there }, more) =>
      box.write(box.userConfig, {
        mcpServers: entries(user),
        projects: {
          [box.cwd]: { mcpServers: { ...entries(here), ...more } },
          [box.path("../other")]: { mcpServers: entries(there) },
        },
      }),
  };
}

test("entries side by side are signed in, out and removed one at a time", async () => {
  const { edit, login, logout, remove, who, box } = await setUp();
  edit({ user: "work", here: "personal" });
  await login("work");
  expect(await who("work personal")).toEqual([1, OUT]);
  await login("personal");
  passTime(3601);
  expect(await who("work personal")).toEqual([1, 2]);
  expect(await logout("work")).toEqual({ outcome: "revoked" });
  expect(await who("work personal")).toEqual([OUT, 2]);
  await login("work");
  expect([await remove("personal"), await who("work")]).toEqual([true, [3]]);
  await remove("work");
  expect(box.read(CREDENTIALS)).not.toContain("CANARY");
});

test("another project shares by name only, and keeps the sign-in when the first entry goes", async () => {
  const { edit, login, remove, other } = await setUp();
  edit({ here: "tracker", there: "tracker client" });
  await login("tracker");
  expect(await remove("tracker")).toBe(false);
  expect(await other.who("client tracker")).toEqual([OUT, 1]);
  expect(await other.remove("tracker")).toBe(true);
  expect(await other.who("client")).toEqual([OUT]);
});

test.each([
  ["a rename", { user: "a" }, "a", { user: "x" }, "x", [1]],
  ["a rename beside another account", { here: "a b" }, "a b", { here: "x b" }, "x b", [1, 2]],
  ["a rename beside one that is signed out", { user: "a b" }, "a", { user: "x b" }, "b x", [OUT, 1]],
  ["a move to another scope", { here: "a" }, "a", { user: "a" }, "a", [1]],
  ["two renames at once", { user: "a b" }, "a b", { user: "x y" }, "x y", [OUT, OUT]],
  ["one entry that becomes two", { user: "a" }, "a", { user: "x y" }, "x y", [OUT, OUT]],
  ["deleting the entry that was signed in", { user: "a b" }, "a", { user: "b" }, "b", [OUT]],
  ["deleting it and renaming the other", { user: "a b" }, "a", { user: "x" }, "x", [OUT]],
  ["a copy", { user: "a" }, "a", { user: "a x" }, "x a", [OUT, 1]],
])(
  "after %s, no entry has an account that was not its own",
  async (_, before, logins, after, names, expected) => {
    const { edit, login, who } = await setUp();
    edit(before);
    for (const name of logins.split(" ")) await login(name);
    edit(after);
    expect(await who(names)).toEqual(expected);
    expect(await who(names)).toEqual(expected);
  },
);

test("the old name of a renamed entry starts signed out, and is another account", async () => {
  const { edit, login, who, remove } = await setUp();
  edit({ user: "a" });
  await login("a");
  edit({ user: "x" });
  await who("x");
  edit({ user: "x a" });
  expect(await who("x a")).toEqual([1, OUT]);
  await login("a");
  expect(await who("x a")).toEqual([1, 2]);
  expect(await remove("x")).toBe(true);
});

test("a rename in one project leaves the other signed in, and the two names never meet", async () => {
  const { edit, login, who, other } = await setUp();
  edit({ here: "a", there: "a" });
  await login("a");
  await other.who("a");
  edit({ here: "x", there: "a" });
  expect([await who("x"), await other.who("a")]).toEqual([[1], [1]]);
  edit({ here: "x a", there: "a" });
  expect(await who("x a")).toEqual([1, OUT]);
});

test("whatever is added, renamed, removed and signed in to, each entry keeps exactly its own account", async () => {
  const name = fc.constantFrom("a", "b", "c", "d");
  const step = fc.tuple(
    fc.constantFrom("add", "login", "login", "logout", "remove", "rename", "rename"),
    name,
    name,
  );
  const steps = fc.array(step, { minLength: 15, maxLength: 15 });
  const holds = async (script) => {
    const all = await setUp();
    const model = new Map([
      ["a", OUT],
      ["b", OUT],
    ]);
    const names = () => [...model.keys()].join(" ");
    let accounts = 0;
    all.edit({ here: names() });
    for (const [action, first, second] of script) {
      if (model.has(first) === (action === "add") || (action === "rename" && model.has(second))) continue;
      await all[action]?.(first);
      if (action === "rename") model.set(second, model.get(first));
      if (action === "rename" || action === "remove") model.delete(first);
      else model.set(first, action === "login" ? ++accounts : OUT);
      all.edit({ here: names() });
      if (model.size > 0) expect(await all.who(names())).toEqual([...model.values()]);
    }
  };
  await fc.assert(fc.asyncProperty(steps, holds), { seed: 15, numRuns: 8 });
});

test("a program's sign-in goes to one entry, and the program keeps it", async () => {
  const { edit, who, mock, host, browser } = await setUp();
  const auth = createAuth(mock.url, host);
  await auth.signIn(browser);
  edit({ user: "a b" });
  expect([await who("a"), await who("b")]).toEqual([[1], [OUT]]);
  expect((await auth.status()).state).toBe("signed-in");
});

test("the account's name is shown as text, without the credential store, until sign-out", async () => {
  const reshape = (answer, { account }) => ({ ...answer, id_token: jwt({ email: `u${account}\x1b[2J@x` }) });
  const { edit, login, logout, host, box } = await setUp({ reshape });
  const shown = async () =>
    [...(await signedInAccounts(loadServers(host), host))].map(([{ name }, as]) => `${name} ${as}`);
  edit({ user: "a b c" });
  for (const name of ["a", "b", "c"]) await login(name);
  await logout("c");
  box.write(CREDENTIALS, "unreadable");
  expect(await shown()).toEqual([expect.stringMatching(/^a u1\P{Cc}+@x$/u), expect.stringMatching(/^b u2/)]);
  box.write(`${STATE}/sign-ins.json`, "{");
  expect(await shown()).toEqual([]);
});

test("an unrelated entry whose address is unknown keeps no secret alive, and its command is not run", async () => {
  const { edit, login, remove, box, mock, host } = await setUp({ clients: { app: { secret: "CANARY" } } });
  const stored = await box.run(["secret", "set", "HIDDEN", "--command", `touch ${box.path("ran")}`]);
  expect([stored.code, box.exists("ran")]).toEqual([0, false]);
  edit(
    {},
    {
      corp: { url: mock.url, oauth: { clientId: "app" } },
      unset: { url: "${UNSET}" },
      hidden: { url: "${secret:HIDDEN}" },
    },
  );
  await login("corp", { clientSecret: "CANARY" });
  await signedInAccounts(loadServers(host), host);
  expect(await remove("corp")).toBe(true);
  expect([box.read(CREDENTIALS).includes("CANARY"), box.exists("ran")]).toEqual([false, false]);
});

describe("files from the release in which entries of one URL shared a sign-in", () => {
  // There, `work` signed in and `personal` then used its tokens. `corp` has a client and a stored secret.
  async function upgraded() {
    const all = await setUp({
      origin: "https://mcp.example.test",
      clients: { app: { secret: "CANARY-secret" } },
    });
    const { mock, box, edit } = all;
    for (const name of ["sign-ins.json", "credentials.json"]) {
      const text = readFileSync(join(repoRoot, "test/fixtures/sign-ins-0.0", name), "utf8");
      box.write(`${STATE}/${name}`, text.replace('"PROJECT"', JSON.stringify(box.cwd)));
    }
    const records = Object.values(JSON.parse(box.read(CREDENTIALS)).secrets).filter(
      (text) => text[0] === "{",
    );
    for (const { client, tokens } of records.map((text) => JSON.parse(text))) {
      mock.clients[client.id] ??= {};
      mock.remember(tokens.refresh);
    }
    edit(
      { user: "work personal later" },
      { corp: { url: mock.url, oauth: { clientId: "app", scopes: "read" } } },
    );
    return all;
  }

  test("work for each entry that used them, with one refresh of each token", async () => {
    const { who, mock } = await upgraded();
    for (const refreshes of [2, 4]) {
      expect(await who("later work personal corp")).toEqual([OUT, 1, 1, 2]);
      const redeemed = mock.refreshes().map(({ fields }) => fields.refresh_token);
      expect([redeemed.length, new Set(redeemed).size]).toEqual([refreshes, refreshes]);
      mock.access.clear();
    }
  });

  test.each([
    ["login", "work personal", [3, 1]],
    ["logout", "work personal", [OUT, 1]],
    ["remove", "personal", [1]],
  ])("a %s of one entry leaves the other signed in", async (action, names, expected) => {
    const all = await upgraded();
    await all[action]("work");
    expect(await all.who(names)).toEqual(expected);
    expect(await all.logout("personal")).toEqual({ outcome: "revoked" });
  });
});
