// A gateway whose issuer misbehaves, or whose callers bring oversized tokens.
import { createServer } from "node:http";
import { sandbox } from "@mcpyard/testing";
import { rpc } from "@mcpyard/testing/mcp-requests";
import { startOnHttp } from "@mcpyard/testing/serving";
import { listenForTest } from "@mcpyard/testing/yards";
import { exportJWK, generateKeyPair, SignJWT } from "jose";
import { expect, test } from "vitest";

const PUBLIC = "https://mcp.example.com/mcp";

function pour(response) {
  response.on("drain", () => response.write(Buffer.alloc(1e6, " "))).write(Buffer.alloc(1e6, " "));
}

const FAULTS = {
  "an error": (response) => response.writeHead(500).end(),
  "a page": (response) => response.end("<html>"),
  "no keys": (response) => response.end("{}"),
  "a reset": (response) => response.socket.resetAndDestroy(),
  "no end": pour,
  "a stall": (response) => response.write('{"keys":'),
};

test("keys that cannot be read give 503 and spare named tokens, and a token's size is bounded", async () => {
  const { privateKey, publicKey } = await generateKeyPair("ES256");
  let sendKeys = FAULTS["an error"];
  const issuer = await listenForTest(
    createServer(({ url }, response) =>
      url === "/keys"
        ? sendKeys(response)
        : response.end(JSON.stringify({ issuer, jwks_uri: `${issuer}/keys` })),
    ),
  );
  const sign = (claims) =>
    new SignJWT({ iss: issuer, aud: PUBLIC, sub: "ann", ...claims })
      .setProtectedHeader({ alg: "ES256" })
      .setExpirationTime("10m")
      .sign(privateKey);
  const box = sandbox();
  const named = (await box.run(["token", "add", "bot"])).stdout.trim();
  const { url, output } = await startOnHttp(
    box,
    ["gateway", "--named-tokens", "--oauth-issuer", issuer, "--public-url", PUBLIC],
    { env: { NODE_OPTIONS: "--max-old-space-size=64" } },
  );
  const statusOf = async (token) =>
    (await rpc(url, "modern", "tools/list", {}, { headers: { authorization: `Bearer ${token}` } })).status;

  const token = await sign();
  for (const [name, fault] of Object.entries(FAULTS)) {
    sendKeys = fault;
    expect(await Promise.all([token, named].map(statusOf)), name).toEqual([503, 200]);
  }
  const keys = [await exportJWK(publicKey)];
  sendKeys = (response) => response.end(JSON.stringify({ keys }));
  const claims = [
    {},
    { groups: "g".repeat(11_000) },
    { groups: "g".repeat(30_000) },
    { sub: "s".repeat(257) },
  ];
  const statuses = await Promise.all(claims.map((each) => sign(each).then(statusOf)));
  expect(statuses).toEqual([200, 200, 431, 401]);
  expect(output.stderr).toContain("more than 1 MiB");
  expect(output.stderr).not.toContain(token);
});
