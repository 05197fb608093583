import { forgetSignIn, signIn } from "@mcpyard/client/auth";
import { addServer, parseEntry } from "@mcpyard/config";
import { sandbox } from "@mcpyard/testing";
import { atTheBrowser } from "@mcpyard/testing/oauth-mock";
import { CREDENTIALS, oauthMock } from "@mcpyard/testing/oauth-setup";
import { forgetServer, loadServers, requireApproved } from "@mcpyard/trust";
import { expect, test } from "vitest";
import { prepareClientSecret } from "./client-secret.js";

async function addWithSecret(scope, more) {
  const [mock, box] = [await oauthMock({ clients: { app: { secret: "CANARY" } } }), sandbox()];
  const entry = { type: "http", url: mock.url, oauth: { clientId: "app" }, ...more };
  const cli = { ...box.host, env: { ...box.env, MCPYARD_CLIENT_SECRET: "CANARY" } };
  const store = await prepareClientSecret({ name: "corp", scope, ...parseEntry(entry) }, cli);
  await addServer("corp", entry, { ...box.host, scope });
  await store();
  expect(mock.calls).toEqual([]);
  return box;
}

test("a secret that is stored while adding serves a later sign-in", async () => {
  const { host } = await addWithSecret("user");
  const server = requireApproved(loadServers(host), "corp");
  expect((await signIn(server, { ...host, ...atTheBrowser })).outcome).toBe("signed-in");
});

test("a pending entry's secret is forgotten with it", async () => {
  const box = await addWithSecret("project", { headers: { "x-key": "${UNSET}" } });
  expect(box.read(CREDENTIALS)).toContain("CANARY");
  await forgetSignIn(await forgetServer("corp", box.host), box.host);
  expect(box.read(CREDENTIALS)).not.toContain("CANARY");
});

test("a secret needs a client ID", async () => {
  await expect(addWithSecret("user", { oauth: undefined })).rejects.toMatchObject({ code: "USAGE" });
});
