import { sandbox } from "@mcpyard/testing";
import { failure, oauthMock, setUpAuth } from "@mcpyard/testing/oauth-setup";
import { expect, test } from "vitest";
import { createAuth } from "../index.js";

const ROOT = "/.well-known/oauth-protected-resource";

test.each([
  ["only at the root", { resourceMetadataAt: ROOT, namesMetadata: false }],
  ["only at the path form", { namesMetadata: false }],
  ["only where the 401 says", { resourceMetadataAt: "/elsewhere.json" }],
  ["nowhere, as before 2025-06-18", { resourceMetadataAt: "/unlisted", namesMetadata: false }],
])("resource metadata %s", async (_, settings) => {
  const { signIn, call, mock } = await setUpAuth(settings);
  await signIn();
  expect(await call()).toBe("hello done");
  expect(mock.callsTo("/authorize")[0].fields.resource).toBe(mock.url);
});

test("the challenge is found behind a redirect that drops a final slash", async () => {
  const { signIn, mock, another } = await setUpAuth({
    resourceMetadataAt: "/elsewhere.json",
    challengeScope: "read",
  });
  mock.intercept = ({ path }) => path === "/a/mcp/" && Response.redirect(mock.url, 307);
  expect((await signIn({}, another({}, `${mock.url}/`))).scopes).toEqual(["read"]);
});

test("an issuer with a path is looked for in the specified order", async () => {
  const { signIn, mock } = await setUpAuth({ serverMetadataAt: "/tenant/.well-known/openid-configuration" });
  mock.issuer += "/tenant";
  await signIn();
  expect(mock.calls.slice(2, 5).map((call) => call.path)).toEqual([
    "/.well-known/oauth-authorization-server/tenant",
    "/.well-known/openid-configuration/tenant",
    "/tenant/.well-known/openid-configuration",
  ]);
});

test("a server with no metadata at all gets the default endpoints of 2025-03-26", async () => {
  const { signIn, call } = await setUpAuth({
    resourceMetadataAt: "/x",
    serverMetadataAt: "/y",
    namesMetadata: false,
  });
  await signIn();
  expect(await call()).toBe("hello done");
});

test("metadata that is down is not taken for metadata that does not exist", async () => {
  const intercept = ({ path }) => path.startsWith(ROOT) && new Response(null, { status: 503 });
  const { signIn, mock } = await setUpAuth({ namesMetadata: false, intercept });
  expect((await failure(signIn())).code).toBe("DISCOVERY_FAILED");
  expect(mock.callsTo("/register")).toEqual([]);
});

test("a failed discovery lists each URL with its status, and the override gets past it", async () => {
  const { signIn, mock, another } = await setUpAuth({ serverMetadataAt: "/hidden" });
  mock.intercept = ({ path }) => path.endsWith("openid-configuration") && new Response("<html>");
  const error = await failure(signIn());
  expect(error.message.split("\n  ").slice(1)).toEqual([
    `${mock.origin}${ROOT}/a/mcp: HTTP 200`,
    `${mock.origin}/.well-known/oauth-authorization-server: HTTP 404`,
    `${mock.origin}/.well-known/openid-configuration: HTTP 200, but it is not JSON`,
  ]);
  expect(error.hint).toContain("oauth.authServerMetadataUrl");
  const overridden = another({ authServerMetadataUrl: `${mock.origin}/hidden` });
  expect((await signIn({}, overridden)).outcome).toBe("signed-in");
});

test("a redirect is followed, and a second issuer is tried when the first has nothing", async () => {
  const { signIn, mock } = await setUpAuth({ serverMetadataAt: "/moved" });
  mock.resourceMetadata = { authorization_servers: [`${mock.origin}/gone`, `${mock.origin}/`] };
  mock.intercept = ({ path }) =>
    path.endsWith("authorization-server") && Response.redirect(`${mock.origin}/moved`);
  expect((await signIn()).issuer).toBe(mock.origin);
});

test.each([
  ["another resource", (mock) => ({ resourceMetadata: { resource: `${mock.origin}/a/mc` } })],
  ["another issuer", (mock) => ({ serverMetadata: { issuer: `${mock.origin}/other` } })],
  ["limit of 1 MiB", () => ({ serverMetadata: { padding: "x".repeat(2 ** 20) } })],
  ['no valid "token_endpoint"', () => ({ serverMetadata: { token_endpoint: 5 } })],
])("metadata is refused: %s", async (reason, bend) => {
  const { signIn, mock } = await setUpAuth();
  Object.assign(mock, bend(mock));
  expect((await failure(signIn())).message).toContain(reason);
  expect(mock.callsTo("/register")).toEqual([]);
});

test("configured headers go to the server's own origin only, and never Authorization", async () => {
  const issuer = await oauthMock();
  const headers = { "x-gateway": "key", Authorization: "Bearer fixed" };
  const { signIn, mock } = await setUpAuth({ issuer: issuer.origin }, { headers });
  await signIn();
  expect(mock.calls.map((call) => call.headers["x-gateway"])).toEqual(["key", "key"]);
  expect(issuer.calls.some((call) => call.headers["x-gateway"])).toBe(false);
  expect([...mock.calls, ...issuer.calls].some((call) => call.headers.authorization)).toBe(false);
});

test.each([
  ["http://auth.example.test", "needs https"],
  ["http://127.0.0.1", "may not point at this machine"],
])("a remote server cannot send us to %s", async (issuer, reason) => {
  const url = "https://mcp.example.test/mcp";
  const asked = [];
  const fetch = async (address) => {
    asked.push(new URL(address).origin);
    const metadata = { resource: url, authorization_servers: [issuer] };
    return String(address) === url ? new Response(null, { status: 401 }) : Response.json(metadata);
  };
  const error = await failure(createAuth(url, { ...sandbox().host, fetch }).signIn({ openBrowser: false }));
  expect(error.message).toContain(reason);
  expect(new Set(asked)).toEqual(new Set(["https://mcp.example.test"]));
});

test("a remote server on plain http is never signed in to", async () => {
  const fetch = async () => new Response(null, { status: 401 });
  const auth = createAuth("http://mcp.example.test/mcp?key=CANARY", { ...sandbox().host, fetch });
  const error = await failure(auth.signIn());
  expect(error.code).toBe("URL_UNSAFE");
  expect(error.message).not.toContain("CANARY");
  expect((await failure(auth.fetch("http://mcp.example.test/mcp"))).hint).toContain("https");
});
