import { sandbox } from "@mcpyard/testing";
import { fillInForms, MACHINE, startOidcServer } from "@mcpyard/testing/oidc-server";
import * as v2 from "@modelcontextprotocol/client";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { createAuth } from "./index.js";

const server = await startOidcServer();
afterAll(server.close);

async function whoami(auth, sdk = v2, options = {}) {
  const client = new sdk.Client({ name: "plain", version: "1" }, options);
  onTestFinished(() => client.close());
  await client.connect(new sdk.StreamableHTTPClientTransport(new URL(server.url), { fetch: auth.fetch }));
  return (await client.callTool({ name: "whoami", arguments: {} })).content[0].text;
}

test("plain SDK clients of both lines use a sign-in from a real provider", async () => {
  const auth = createAuth(server.url, sandbox().host);
  const v1 = { Client, StreamableHTTPClientTransport };
  for (const sdk of [v1, v2])
    await expect(whoami(auth, sdk)).rejects.toMatchObject({ code: "AUTH_REQUIRED" });
  await auth.signIn({
    openBrowser: false,
    onPrompt: async ({ url, paste }) => paste(await fillInForms(url, "ada")),
  });
  expect(await whoami(auth, v1)).toBe("ada");
  expect(await whoami(auth, v2)).toBe("ada");
  expect(await whoami(auth, v2, { versionNegotiation: { mode: { pin: "2026-07-28" } } })).toBe("ada");
  expect(await auth.status()).toMatchObject({ state: "signed-in", issuer: server.issuer, renewable: true });
});

test("client credentials work against a real provider", async () => {
  const auth = createAuth(server.url, { ...sandbox().host, ...MACHINE, grant: "client_credentials" });
  expect(await whoami(auth)).toBe(MACHINE.clientId);
  expect(await auth.signOut()).toEqual({ outcome: "revoked" });
});

test("the device grant works against a real provider", async () => {
  const auth = createAuth(server.url, { ...sandbox().host, grant: "device_code" });
  await auth.signIn({ openBrowser: false, onPrompt: ({ url }) => fillInForms(url, "tv") });
  expect(await whoami(auth)).toBe("tv");
});
