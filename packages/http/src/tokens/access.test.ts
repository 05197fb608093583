import { createServer } from "@mcpyard/server-kit";
import { freePort } from "@mcpyard/testing";
import { post } from "@mcpyard/testing/mcp-requests";
import { startIssuer } from "@mcpyard/testing/team-issuer";
import { SignJWT } from "jose";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { createEndpoint } from "../index.js";

const PUBLIC = "https://mcp.example.com/mcp";
const METADATA = "https://mcp.example.com/.well-known/oauth-protected-resource/mcp";
const [ours, other] = await Promise.all([startIssuer(), startIssuer()]);
afterAll(() => Promise.all([ours.close(), other.close()]));

/** Requests are handed to it directly, so the public name is never looked up. */
function endpointOf(oauth = {}) {
  const endpoint = createEndpoint(createServer({ name: "empty", tools: [] }), {
    oauth: { issuer: ours.issuer, publicUrl: PUBLIC, ...oauth },
  });
  onTestFinished(() => endpoint.close());
  const send = (token) => {
    const headers = token === undefined ? {} : { authorization: `Bearer ${token}` };
    return endpoint.fetch(new Request(PUBLIC, post("legacy", "ping", {}, { headers })));
  };
  return { endpoint, send, status: async (token) => (await send(token)).status };
}

test("a 401 leads to the metadata, which leads to the issuer", async () => {
  const { endpoint, send, status } = endpointOf({ issuer: `${ours.issuer}/`, scopes: ["tools"] });
  expect((await send()).headers.get("www-authenticate")).toBe(
    `Bearer resource_metadata="${METADATA}", scope="tools"`,
  );
  expect(await status(await ours.tokenOf("robot", PUBLIC))).toBe(200);
  expect(await (await endpoint.fetch(new Request(METADATA))).json()).toEqual({
    resource: PUBLIC,
    authorization_servers: [ours.issuer],
    bearer_methods_supported: ["header"],
    scopes_supported: ["tools"],
  });
  expect(await status(await ours.sign({ aud: PUBLIC, scope: "toolshed" }))).toBe(403);
  expect(await status(await ours.sign({ aud: [PUBLIC, "more"], scp: ["tools"] }))).toBe(200);
});

const encoded = (part) => Buffer.from(JSON.stringify(part)).toString("base64url");
const claims = { iss: ours.issuer, aud: PUBLIC, sub: "ann", exp: 2 ** 32 };

test.each([
  ["another audience's", () => ours.tokenOf("robot", "https://other.example.com/mcp"), "another audience"],
  ["a longer audience's", () => ours.tokenOf("robot", `${PUBLIC}/more`), "another audience"],
  ["another issuer's", () => other.tokenOf("robot", PUBLIC), "did not sign"],
  ["one that only claims our issuer", () => other.sign(claims), "did not sign"],
  ["another tenant's under our key", () => ours.sign({ ...claims, iss: other.issuer }), "another issuer"],
  ["an unsigned one", () => `${encoded({ alg: "none" })}.${encoded(claims)}.`, "did not sign"],
  [
    "one under a shared secret",
    () => new SignJWT(claims).setProtectedHeader({ alg: "HS256" }).sign(Buffer.alloc(32)),
    "did not sign",
  ],
  ["a just expired one", () => ours.sign({ ...claims, exp: Math.floor(Date.now() / 1_000) }), "expired"],
  ["one that never expires", () => ours.sign({ ...claims, exp: undefined }), "never does"],
  ["one for later", () => ours.sign({ ...claims, nbf: 2 ** 32 - 1 }), "not valid yet"],
  ["one with no subject", () => ours.sign({ ...claims, sub: "" }), "no subject"],
  ["one bound to a key", () => ours.sign({ ...claims, cnf: { jkt: "x" } }), "bound to a key"],
  ["an opaque one", () => "opaque", "not a signed JWT"],
  ["three words", () => "a.b.c", "did not sign"],
])("%s gets 401", async (_, make, reason) => {
  const response = await endpointOf().send(await make());
  expect(response.status).toBe(401);
  expect(response.headers.get("www-authenticate")).toMatch(new RegExp(`"invalid_token".*${reason}`));
});

test("a signature that was accepted is no use under other claims", async () => {
  const { status } = endpointOf();
  const token = await ours.sign(claims);
  expect(await status(token)).toBe(200);
  expect(
    await status(
      token
        .split(".")
        .with(1, encoded({ ...claims, sub: "bob" }))
        .join("."),
    ),
  ).toBe(401);
});

test("a token that was accepted is refused once it has expired", async () => {
  const { status } = endpointOf();
  await status(await ours.sign(claims));
  const token = await ours.sign({ ...claims, exp: Math.ceil(Date.now() / 1_000) + 1 });
  expect(await status(token)).toBe(200);
  await expect.poll(() => status(token), { timeout: 5_000 }).toBe(401);
});

test("an issuer that is down gives 503, and is found when it comes, and again with new keys", async () => {
  const port = await freePort();
  const { status } = endpointOf({ issuer: `http://127.0.0.1:${port}`, audience: "api://tools" });
  expect(await status(await ours.sign(claims))).toBe(503);
  for (let turn = 0; turn < 2; turn++) {
    const late = await startIssuer({ port });
    const token = await late.sign({ aud: "api://tools" });
    await expect.poll(() => status(token), { timeout: 10_000 }).toBe(200);
    await late.close();
    expect(await status(token)).toBe(200);
  }
});

test.each([
  "http://login.example.com",
  "login.example.com",
  "https://a:b@example.com",
  "https://example.com/?a",
])("%s is neither an issuer nor a public URL", (url) => {
  expect(() => endpointOf({ issuer: url })).toThrow("must be an https URL");
  expect(() => endpointOf({ publicUrl: url })).toThrow("must be an https URL");
});
