import { generateKeyPairSync } from "node:crypto";
import { sandbox } from "@mcpyard/testing";
import { passTime } from "@mcpyard/testing/oauth-setup";
import { fillInForms, MACHINE, startOidcServer } from "@mcpyard/testing/oidc-server";
import * as v2 from "@modelcontextprotocol/client";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { createAuth } from "./index.js";

const server = await startOidcServer();
afterAll(server.close);

async function whoami(auth, sdk = v2, options = {}, url = server.url) {
  const client = new sdk.Client({ name: "plain", version: "1" }, options);
  onTestFinished(() => client.close());
  await client.connect(new sdk.StreamableHTTPClientTransport(new URL(url), { fetch: auth.fetch }));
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

const asPem = (key, type = "pkcs8") => key.export({ format: "pem", type });

test.each([
  ["an EC key in a file", "ec", (key, box) => ({ privateKeyFile: box.write("key.pem", asPem(key, "sec1")) })],
  [
    "an RSA key saved on Windows",
    "rsa",
    (key, box) => ({
      privateKeyFile: box.write("key.pem", `\uFEFF${asPem(key, "pkcs1").replaceAll("\n", "\r\n")}`),
    }),
  ],
  ["an Ed25519 key on one line", "ed25519", (key) => ({ privateKey: asPem(key).replaceAll("\n", "\\n") })],
  [
    "a JWK",
    "rsa",
    (key) => ({ privateKey: JSON.stringify({ ...key.export({ format: "jwk" }), alg: "PS256" }) }),
  ],
])("private_key_jwt works against a real provider with %s", async (_, type, settings) => {
  const { publicKey, privateKey } = generateKeyPairSync(type, { namedCurve: "P-256", modulusLength: 2048 });
  const provider = await startOidcServer({
    clientKey: { ...publicKey.export({ format: "jwk" }), kid: "k1" },
  });
  onTestFinished(provider.close);
  const box = sandbox();
  const client = { clientId: "signer", kid: "k1", grant: "client_credentials" };
  const auth = createAuth(provider.url, { ...box.host, ...client, ...settings(privateKey, box) });
  expect(await whoami(auth, v2, {}, provider.url)).toBe("signer");
  expect(await auth.signOut()).toEqual({ outcome: "revoked" });
});

test("DPoP works against a real provider, through a new nonce, another process and a refresh", async () => {
  const [provider, { host }] = [await startOidcServer({ dpop: true, lifetime: 60 }), sandbox()];
  onTestFinished(provider.close);
  const auth = createAuth(provider.url, host);
  await auth.signIn({
    openBrowser: false,
    onPrompt: async ({ url, paste }) => paste(await fillInForms(url, "ada")),
  });
  expect(await whoami(auth, v2, {}, provider.url)).toBe("ada");
  provider.nonce = "next";
  expect(await whoami(auth, v2, {}, provider.url)).toBe("ada");
  expect(provider.issued).toEqual(["authorization_code"]);
  passTime(50);
  expect(await whoami(createAuth(provider.url, host), v2, {}, provider.url)).toBe("ada");
  expect(provider.issued).toEqual(["authorization_code", "refresh_token"]);
});
