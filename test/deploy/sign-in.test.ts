// Clients that are given nothing but the gateway's URL sign in through a real OpenID provider.
import { freePort, sandbox } from "@mcpyard/testing";
import { connectClient } from "@mcpyard/testing/mcp-clients";
import { handshake, post, rpc } from "@mcpyard/testing/mcp-requests";
import { fillInForms } from "@mcpyard/testing/oidc-server";
import { announcedUrl } from "@mcpyard/testing/serving";
import { startIssuer } from "@mcpyard/testing/team-issuer";
import { textOf } from "@mcpyard/testing/upstreams";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Client as Client1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as Http1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { expect, onTestFinished, test } from "vitest";
import { addToken, bearing, loggedCalls, teamServer } from "./team.mjs";

async function setUp(...flags) {
  const [box, port, issuer] = [sandbox(), await freePort(), await startIssuer()];
  onTestFinished(issuer.close);
  const callers = { "oauth:intern-*": { policy: { team: { tools: { "@writes": "deny" } } } } };
  box.write(box.userConfig, { mcpServers: { team: teamServer() }, callers });
  const oauth = ["--oauth-issuer", issuer.issuer, "--public-url", `http://127.0.0.1:${port}/mcp`];
  const running = box.start(["gateway", "--transport", "http", "--listen", `${port}`, ...oauth, ...flags]);
  return { box, issuer, url: await announcedUrl(running) };
}

/** What an application keeps of a sign-in. The redirect is read, and never opened. */
function providerFor(account) {
  const kept = {};
  const redirectUrl = "http://127.0.0.1/callback";
  const keeping = (key) => (value) => void Object.assign(kept, { [key]: value });
  return {
    kept,
    redirectUrl,
    clientMetadata: { redirect_uris: [redirectUrl], token_endpoint_auth_method: "none" },
    clientInformation: () => kept.client,
    saveClientInformation: keeping("client"),
    tokens: () => kept.tokens,
    saveTokens: keeping("tokens"),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: keeping("verifier"),
    discoveryState: () => kept.discovery,
    saveDiscoveryState: keeping("discovery"),
    redirectToAuthorization: async (url) => keeping("answer")(new URL(await fillInForms(url, account))),
  };
}

test("the SDK's clients sign in by discovery alone, and each subject has its rules and log lines", async () => {
  const { box, url } = await setUp("--oauth-scope", "tools");
  for (const [account, Mcp, Transport, options] of [
    ["ann", Client1, Http1],
    ["bob", Client, StreamableHTTPClientTransport],
    ["intern-1", Client, StreamableHTTPClientTransport, { versionNegotiation: { mode: "auto" } }],
  ]) {
    const authProvider = providerFor(account);
    const transport = () => new Transport(new URL(url), { authProvider });
    const newClient = () => new Mcp({ name: "app", version: "1" }, options);
    const first = transport();
    await expect(newClient().connect(first)).rejects.toThrow();
    const answer = authProvider.kept.answer.searchParams;
    await first.finishAuth(Mcp === Client1 ? answer.get("code") : answer);
    const client = newClient();
    onTestFinished(() => client.close());
    await client.connect(transport());
    const names = (await client.listTools()).tools.map(({ name }) => name);
    expect(names.includes("team__drop")).toBe(account !== "intern-1");
    await client.callTool({ name: "team__drop" });
  }
  expect(await loggedCalls(box)).toMatchObject([
    { caller: "ann", callerKind: "oauth", outcome: "ok" },
    { caller: "bob", callerKind: "oauth", outcome: "ok" },
    { caller: "intern-1", callerKind: "oauth", outcome: "denied" },
  ]);
});

test("an expired token, another audience's and another issuer's each get 401", async () => {
  const [{ issuer, url }, other] = [await setUp(), await startIssuer()];
  onTestFinished(other.close);
  const status = async (token) => (await rpc(url, "modern", "tools/list", {}, bearing(token))).status;
  expect(await status(await issuer.tokenOf("robot", url))).toBe(200);
  expect(await status(await issuer.tokenOf("robot", "http://127.0.0.1/other"))).toBe(401);
  expect(await status(await other.tokenOf("robot", url))).toBe(401);
  issuer.lifetime = 1;
  const brief = await issuer.tokenOf("robot", url);
  await expect.poll(() => status(brief), { timeout: 5_000 }).toBe(401);
});

test("a token and a subject of one name are two callers", async () => {
  const { box, issuer, url } = await setUp("--named-tokens");
  const [named, signed] = [await addToken(box, "robot"), await issuer.tokenOf("robot", url)];
  const { headers } = await fetch(url, post("legacy", "initialize", handshake(), bearing(named)));
  const inSession = (token) => ({
    headers: { ...bearing(token).headers, "mcp-session-id": headers.get("mcp-session-id") },
  });
  expect((await rpc(url, "legacy", "ping", {}, inSession(signed))).status).toBe(404);
  expect((await rpc(url, "legacy", "ping", {}, inSession(named))).status).toBe(200);
  for (const token of [named, signed]) {
    const { call } = await connectClient("SDK 2.x, 2026", url, bearing(token));
    expect(textOf(await call("team__drop"))).toBe("dropped");
  }
  expect((await loggedCalls(box)).map(({ callerKind }) => callerKind)).toEqual(["token", "oauth"]);
});
