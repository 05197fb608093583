import { signIn, signInStatus } from "@mcpyard/client/auth";
import { importServers } from "@mcpyard/exchange";
import { sandbox } from "@mcpyard/testing";
import { atTheBrowser } from "@mcpyard/testing/oauth-mock";
import { CREDENTIALS, oauthMock } from "@mcpyard/testing/oauth-setup";
import { loadServers, requireApproved } from "@mcpyard/trust";
import { describe, expect, test } from "vitest";
import { forgetServer, saveServer } from "./index.js";

async function addWithSecret(scope = "user", more = {}) {
  const [mock, box] = [await oauthMock({ clients: { app: { secret: "CANARY" } } }), sandbox()];
  const entry = { type: "http", url: mock.url, oauth: { clientId: "app" }, ...more };
  const { host } = box;
  await saveServer("corp", entry, { ...host, scope, clientSecret: "CANARY" });
  expect([mock.calls, box.read(CREDENTIALS)]).toEqual([[], expect.stringContaining("CANARY")]);
  const server = () => requireApproved(loadServers(host), "corp");
  return {
    box,
    entry,
    replace: (next, options) => saveServer("corp", next, { ...host, scope, ifExists: "replace", ...options }),
    login: () => signIn(server(), { ...host, ...atTheBrowser }),
    state: async () => (await signInStatus(server(), host)).state,
    stored: () => JSON.parse(box.read(CREDENTIALS)).secrets,
  };
}

test("a secret that is stored while adding serves a later sign-in", async () => {
  const { login } = await addWithSecret();
  expect((await login()).outcome).toBe("signed-in");
});

test("a pending entry's secret is forgotten with it", async () => {
  const { box, stored } = await addWithSecret("project", { headers: { "x-key": "${UNSET}" } });
  expect(await forgetServer("corp", box.host)).toMatchObject({ forgotSignIn: true });
  expect(stored()).toEqual({});
});

test("an entry whose secret has no client ID is not saved", async () => {
  const box = sandbox();
  const saving = saveServer(
    "corp",
    { url: "http://localhost/" },
    { ...box.host, scope: "user", clientSecret: "s" },
  );
  await expect(saving).rejects.toMatchObject({ code: "CLIENT_REQUIRED" });
  expect(box.exists(box.userConfig)).toBe(false);
});

describe("replacing an entry", () => {
  test.each([
    ["a program", () => ({ command: "corp-server" })],
    ["another URL", (entry) => ({ ...entry, url: `${entry.url}/v2` })],
    ["another client", (entry) => ({ ...entry, oauth: { clientId: "other" } })],
  ])("by %s forgets its secret and its tokens", async (_, change) => {
    const { entry, replace, login, stored } = await addWithSecret();
    await login();
    expect(await replace(change(entry))).toMatchObject({ forgotSignIn: true });
    expect(stored()).toEqual({});
  });

  test("by one for the same account keeps them, until that is removed", async () => {
    const { box, entry, replace, login, state, stored } = await addWithSecret();
    await login();
    expect(await replace({ ...entry, timeout: 5_000 })).toMatchObject({ forgotSignIn: false });
    expect(await state()).toBe("signed-in");
    await forgetServer("corp", box.host);
    expect(stored()).toEqual({});
  });

  test("keeps the new entry's secret and only that", async () => {
    const { entry, replace, stored } = await addWithSecret();
    await replace({ ...entry, url: `${entry.url}/v2` }, { clientSecret: "SECOND" });
    expect(Object.values(stored())).toEqual([expect.stringContaining("SECOND")]);
  });

  test("by an import cleans up too", async () => {
    const { box, stored } = await addWithSecret();
    box.write("~/.cursor/mcp.json", { mcpServers: { corp: { command: "corp-server" } } });
    await importServers("cursor", { ...box.host, force: true });
    expect(stored()).toEqual({});
  });
});
