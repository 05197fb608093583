import { createServer } from "@mcpyard/server-kit";
import { CLIENT_KINDS, connectClient } from "@mcpyard/testing/mcp-clients";
import { handshake, openStream, post, rpc } from "@mcpyard/testing/mcp-requests";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { McpServer as McpServer1 } from "@modelcontextprotocol/sdk/server/mcp.js";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { describe, expect, onTestFinished, test } from "vitest";
import { createEndpoint, serveHttp } from "./index.js";

const text = (value) => ({ content: [{ type: "text", text: `${value}` }] });
const as = (name, more = {}) => ({ headers: { authorization: `Bearer ${name}`, ...more } });
const nameIn = (request) => request.headers.get("authorization")?.slice(7);
const tool = (name, run) => ({ listing: { name, inputSchema: { type: "object" } }, run });

function ours(calls = []) {
  const hang = (_, { signal }) => {
    calls.push(signal);
    return new Promise(() => {});
  };
  return createServer({
    name: "ours",
    sessions: true,
    needsToken: "it is a test",
    tools: [
      tool("whoami", (_, call) => text(call.context.http?.authInfo?.extra.caller.name)),
      tool("header", (_, call) => text(call.header("authorization"))),
      tool("hang", hang),
    ],
  });
}

function plain(Server = McpServer) {
  const server = new Server({ name: "plain", version: "1.0.0" });
  server.registerTool("whoami", {}, (context) => text((context.http ?? context).authInfo.extra.caller.name));
  return server;
}

async function serve(server, options) {
  const listener = await serveHttp(server, { listen: "127.0.0.1:0", ...options });
  onTestFinished(() => listener.close({ graceMs: 0 }));
  return listener.url;
}

async function openSession(url, name) {
  const response = await fetch(url, post("legacy", "initialize", handshake(), as(name)));
  return { "mcp-session-id": response.headers.get("mcp-session-id") };
}

describe("authenticate", () => {
  test.each(CLIENT_KINDS)("names the caller for %s, and no tool can read its token", async (kind) => {
    const url = await serve(ours(), { authenticate: async (request) => nameIn(request) });
    const { call } = await connectClient(kind, url, as("ann"));
    expect(await call("whoami")).toMatchObject(text("ann"));
    expect(await call("header")).toMatchObject(text(undefined));
  });

  test.each([
    [() => undefined, 401],
    [() => null, 401],
    [() => true, 401],
    [() => "", 401],
    [() => ({ user: "ann" }), 401],
    [() => ({ name: "ann", expiresAt: 1 }), 401],
    [() => ({ name: "ann", revoked: AbortSignal.abort() }), 401],
    [async () => new Response("no", { status: 403 }), 403],
    [() => Promise.reject(new Error("CANARY")), 500],
    [() => JSON.parse("CANARY"), 500],
  ])("%s answers %i", async (authenticate, status) => {
    const response = await fetch(await serve(ours(), { authenticate }), post("modern", "tools/list"));
    expect(response.status).toBe(status);
    expect(await response.text()).not.toContain("CANARY");
  });

  test("an unset one is an error", () => {
    expect(() => createEndpoint(plain, { authenticate: undefined })).toThrow("not a function");
  });

  test("a session is its owner's alone, and a namesake of another kind is someone else", async () => {
    const authenticate = (request) => {
      const [kind, name] = nameIn(request).split("/");
      return { kind, name };
    };
    const url = await serve(ours(), { authenticate, token: "shared" });
    const session = await openSession(url, "token/ann");
    for (const other of ["token/bob", "oauth/ann", "shared"]) {
      expect((await rpc(url, "legacy", "tools/list", {}, as(other, session))).status).toBe(404);
      for (const method of ["GET", "DELETE"])
        expect((await fetch(url, { method, ...as(other, session) })).status).toBe(404);
    }
    expect((await rpc(url, "legacy", "tools/list", {}, as("token/ann", session))).status).toBe(200);
  });

  test("one caller's sessions do not push out another's", async () => {
    const endpoint = createEndpoint(ours(), { authenticate: nameIn });
    onTestFinished(() => endpoint.close());
    const send = (...request) => endpoint.fetch(new Request("http://localhost/", post("legacy", ...request)));
    const open = async (name) =>
      (await send("initialize", handshake(), as(name))).headers.get("mcp-session-id");
    const [anns, bobsFirst] = [await open("ann"), await open("bob")];
    for (let count = 0; count < 500; count++) await open("bob");
    expect((await send("ping", {}, as("ann", { "mcp-session-id": anns }))).status).toBe(200);
    expect((await send("ping", {}, as("bob", { "mcp-session-id": bobsFirst }))).status).toBe(404);
  });

  test("a withdrawn credential ends its streams, calls and sessions, and nobody else's", async () => {
    const [calls, revoking] = [[], { ann: new AbortController(), bob: new AbortController() }];
    const authenticate = (request) => ({ name: nameIn(request), revoked: revoking[nameIn(request)].signal });
    const url = await serve(ours(calls), { authenticate });
    const session = await openSession(url, "ann");
    const listen = (name) => post("modern", "subscriptions/listen", { notifications: {} }, as(name));
    const streams = await Promise.all(
      [as("ann"), as("ann", session), listen("ann")].map((request) => openStream(url, request)),
    );
    const bobs = await openStream(url, as("bob"));
    const running = [
      fetch(url, post("modern", "tools/call", { name: "hang" }, as("ann"))),
      fetch(url, post("legacy", "tools/call", { name: "hang" }, as("ann", session))),
    ];
    await expect.poll(() => calls.length).toBe(2);
    revoking.ann.abort();
    await Promise.all([...streams.map(({ ended }) => ended), ...running]);
    await expect.poll(() => calls.map(({ aborted }) => aborted)).toEqual([true, true]);
    revoking.ann = new AbortController();
    expect((await rpc(url, "legacy", "ping", {}, as("ann", session))).status).toBe(404);
    expect(await Promise.race([bobs.ended, "open"])).toBe("open");
  });

  test("expiry ends a stream, and leaves the session for the next credential", async () => {
    const url = await serve(ours(), { authenticate: () => ({ name: "ann", expiresAt: Date.now() + 200 }) });
    const session = await openSession(url, "ann");
    expect(await (await openStream(url, as("ann", session))).ended).toBe("ended");
    expect((await rpc(url, "legacy", "ping", {}, as("ann", session))).status).toBe(200);
  });
});

describe.each([
  ["ours", ours, CLIENT_KINDS],
  ["a factory", () => () => plain(), CLIENT_KINDS],
  ["a handler", () => createMcpHandler(() => plain()), CLIENT_KINDS],
  ["an SDK 2.x instance", plain, CLIENT_KINDS.slice(0, 2)],
  ["an SDK 1.x instance", () => plain(McpServer1), CLIENT_KINDS.slice(0, 2)],
])("%s", (_, make, kinds) => {
  test("serves several callers at once", async () => {
    const url = await serve(make(), { authenticate: nameIn });
    const names = kinds.flatMap((kind) => [`${kind} a`, `${kind} b`]);
    const whoami = async (name) => (await connectClient(name.slice(0, -2), url, as(name))).call("whoami");
    expect(await Promise.all(names.map(whoami))).toMatchObject(names.map(text));
    expect((await fetch(url, post("legacy", "tools/list"))).status).toBe(401);
    expect((await fetch(url, { method: "DELETE", ...as("ann") })).status).toBe(405);
  });

  test("serves a client that negotiates its era", async () => {
    const client = new Client({ name: "any", version: "1" }, { versionNegotiation: { mode: "auto" } });
    onTestFinished(() => client.close());
    const url = new URL(await serve(make(), { authenticate: () => "ann" }));
    await client.connect(new StreamableHTTPClientTransport(url));
    expect(await client.callTool({ name: "whoami" })).toMatchObject(text("ann"));
  });

  test.each(["json", "text", "bytes", "nothing"])("takes a body that was read, as %s", async (form) => {
    const endpoint = createEndpoint(make(), { authenticate: () => "ann" });
    onTestFinished(() => endpoint.close());
    const request = new Request("http://localhost/", post("legacy", "tools/call", { name: "whoami" }));
    const read = await request.text();
    const parsedBody = { json: JSON.parse(read), text: read, bytes: Buffer.from(read) }[form];
    const answer = await (await endpoint.fetch(request, { parsedBody })).text();
    expect(answer).toContain(parsedBody ? '"text":"ann"' : "parsedBody");
  });
});
