import { connect } from "node:net";
import { post, rawFetch, rpc } from "@mcpyard/testing/mcp-requests";
import { probeOnHttp, probeServer } from "@mcpyard/testing/probe-server";
import { Hono } from "hono";
import { describe, expect, test } from "vitest";
import { createEndpoint, guards, hostGuard, originGuard, serveHttp, tokenGuard } from "../index.js";

/** The status that a tool call gets with each value of a header. */
async function statuses(url, header, values) {
  const send = (value) =>
    rawFetch(url, post("legacy", "tools/call", { name: "whoami" }, { headers: { [header]: value } }));
  return [...new Set((await Promise.all(values.map(send))).map(({ status }) => status))];
}

describe("Host", () => {
  test("loopback names pass on any port, and no other name does", async () => {
    const { url } = await probeOnHttp();
    expect(
      await statuses(url, "host", ["localhost", "LOCALHOST:1234", "127.0.0.1:8080", "[::1]:7777"]),
    ).toEqual([200]);
    const foreign = [
      "other.invalid",
      "localhost.other.invalid",
      "127.0.0.1.other.invalid",
      "127.0.0.2",
      "0.0.0.0",
    ];
    expect(await statuses(url, "host", foreign)).toEqual([403]);
    expect(await statuses(url, "host", ["other.invalid@localhost"])).toEqual([400]);
  });

  test("the loopback address that is listened on passes", async () => {
    const { url } = await probeOnHttp({ listen: "127.0.0.2:0" });
    expect(await statuses(url, "origin", [new URL(url).origin])).toEqual([200]);
  });

  test("allowRemote opens it, unless hosts are named", async () => {
    const open = await probeOnHttp({ allowRemote: true });
    expect(await statuses(open.url, "host", ["other.invalid"])).toEqual([200]);
    const named = await probeOnHttp({ allowRemote: true, allowedHosts: ["MCP.invalid"] });
    expect(await statuses(named.url, "host", ["mcp.invalid:443", "localhost"])).toEqual([200]);
    expect(await statuses(named.url, "host", ["other.invalid"])).toEqual([403]);
  });
});

describe("Origin", () => {
  test("only the server's own passes, port and scheme included", async () => {
    const { url } = await probeOnHttp({ allowedHosts: ["mcp.invalid"] });
    const { port } = new URL(url);
    const own = ["127.0.0.1", "localhost", "[::1]", "mcp.invalid"].map((name) => `http://${name}:${port}`);
    expect(await statuses(url, "origin", own)).toEqual([200]);
    const foreign = [
      "http://evil.example",
      "null",
      "",
      "http://localhost",
      "http://127.0.0.1:5173",
      `https://localhost:${port}`,
    ];
    expect(await statuses(url, "origin", foreign)).toEqual([403]);
  });

  test("a request's Host does not make its Origin ours", async () => {
    const { url } = await probeOnHttp({ allowRemote: true });
    const host = `rebound.invalid:${new URL(url).port}`;
    const headers = { host, origin: `http://${host}` };
    expect((await rawFetch(url, post("legacy", "ping", {}, { headers }))).status).toBe(403);
  });

  test("an allowed origin gets its preflight with no token, and may read every answer", async () => {
    const origin = "http://localhost:5173";
    const { url } = await probeOnHttp({ allowedOrigins: [`${origin}/`], token: "secret" });
    const asking = {
      "access-control-request-method": "POST",
      "access-control-request-headers": "authorization",
    };
    expect(await rawFetch(url, { method: "OPTIONS", headers: { origin, ...asking } })).toMatchObject({
      status: 204,
      headers: { "access-control-allow-origin": origin, "access-control-allow-headers": "authorization" },
    });
    for (const [authorization, status] of [
      ["Bearer secret", 200],
      ["Bearer wrong", 401],
    ]) {
      expect(
        await rawFetch(url, post("modern", "tools/list", {}, { headers: { origin, authorization } })),
      ).toMatchObject({
        status,
        headers: { "access-control-allow-origin": origin },
      });
    }
    const other = await rawFetch(url, {
      method: "OPTIONS",
      headers: { origin: "http://localhost:5174", ...asking },
    });
    expect([other.status, other.headers["access-control-allow-origin"]]).toEqual([403, undefined]);
  });
});

describe("token", () => {
  test("a wrong or missing one gets a bare 401, on every method", async () => {
    const { url } = await probeOnHttp({ token: "secret" });
    expect(
      await statuses(url, "authorization", ["Bearer secret", "bearer secret", "BEARER  secret"]),
    ).toEqual([200]);
    const wrong = ["Bearer Secret", "Bearer secre", "Bearer secrets", "Bearer", "secret", "Basic secret", ""];
    expect(await statuses(url, "authorization", wrong)).toEqual([401]);
    for (const method of ["GET", "POST", "DELETE"]) {
      const { status, headers, text } = await rawFetch(url, { method });
      expect([status, headers["www-authenticate"], text]).toEqual([401, undefined, ""]);
    }
  });

  test("handlers never see it, in any header", async () => {
    const headers = { authorization: "Bearer secret", "x-tenant": "also secret" };
    const whoami = async ({ url }) =>
      (await rpc(url, "modern", "tools/call", { name: "whoami" }, { headers })).result;
    expect(JSON.stringify(await whoami(await probeOnHttp({ token: "secret" })))).not.toContain("secret");
    expect((await whoami(await probeOnHttp())).structuredContent.authorization).toBe("Bearer secret");
  });

  test("a server that needs one is served without only by choice", async () => {
    const { server } = probeServer({ needsToken: "it runs programs" });
    expect(() => createEndpoint(server)).toThrow(/probe needs a token .* because it runs programs/);
    await expect(serveHttp(server, { listen: "127.0.0.1:0" })).rejects.toMatchObject({
      code: "TOKEN_REQUIRED",
    });
    const { url } = await probeOnHttp({ noAuth: true }, { needsToken: "it runs programs" });
    expect((await rpc(url, "legacy", "ping")).status).toBe(200);
  });
});

test.each([
  ["Host: other.invalid", 403],
  ["Host: localhost\r\nOrigin: null", 403],
  ["Host: localhost", 401],
])("%j is refused before any of the body is sent", async (headers, status) => {
  const { url } = await probeOnHttp({ token: "secret" });
  const socket = connect(new URL(url).port, "127.0.0.1");
  socket.write(
    `POST /mcp HTTP/1.1\r\n${headers}\r\nContent-Type: application/json\r\nContent-Length: 9\r\n\r\n`,
  );
  const { value } = await socket[Symbol.asyncIterator]().next();
  socket.destroy();
  expect(`${value}`).toMatch(`HTTP/1.1 ${status}`);
});

test("/healthz answers a balancer, which has no token", async () => {
  const { url } = await probeOnHttp({ token: "secret" });
  const health = await rawFetch(new URL("/healthz", url), { headers: { host: "pod.invalid" } });
  expect(health).toMatchObject({ status: 200, text: "ok\n" });
  expect((await rawFetch(new URL("/", url))).status).toBe(404);
});

test.each([
  { allowedHosts: ["https://mcp.invalid"] },
  { allowedHosts: ["*.invalid"] },
  { allowedOrigins: ["*"] },
  { allowedOrigins: ["null"] },
  { allowedOrigins: ["localhost:5173"] },
  { allowedOrigins: ["http://localhost:5173/app"] },
  { listen: ":7777" },
  { listen: "localhost" },
  { listen: "127.0.0.1:70000" },
])("%j is refused rather than guessed at", async (options) => {
  await expect(probeOnHttp(options)).rejects.toMatchObject({ code: "OPTION_INVALID" });
});

describe("in a host's own app", () => {
  test("each guard works alone on a Request", () => {
    const request = (headers) => new Request("http://localhost:3000/", { headers });
    expect(hostGuard()(request({}))).toBeUndefined();
    expect(hostGuard()(new Request("http://other.invalid/")).status).toBe(403);
    expect(originGuard({ port: 3000 })(request({ origin: "http://localhost:3000" }))).toBeUndefined();
    expect(originGuard()(request({ origin: "http://localhost:3000" })).status).toBe(403);
    expect(tokenGuard("a")(request({ authorization: "Bearer b" })).status).toBe(401);
    expect(() => tokenGuard(" ")).toThrow("blank");
  });

  test.each([undefined, null, "", " "])("the token %j is an error, and lets nobody in", async (token) => {
    const { server } = probeServer();
    expect(() => guards({ token })).toThrow(/token/);
    expect(() => tokenGuard(token)).toThrow(/token/);
    expect(() => createEndpoint(server, { token })).toThrow(/token/);
    await expect(serveHttp(server, { listen: "127.0.0.1:0", token })).rejects.toMatchObject({
      code: "TOKEN_INVALID",
    });
  });

  test("a server mounts under any path, guarded, and no global is replaced", async () => {
    const before = [Request, Response];
    const endpoint = createEndpoint((await probeOnHttp()).server, { token: "a" });
    const app = new Hono()
      .all("/tools/probe", (c) => endpoint.fetch(c.req.raw))
      .get("/own", guards({ token: "a", allowedOrigins: ["http://page.invalid"] }), (c) => c.text("own"));
    const headers = { authorization: "Bearer a" };
    const listed = await app.request("/tools/probe", post("modern", "tools/list", {}, { headers }));
    expect((await listed.json()).result).toMatchObject({ ttlMs: 0, cacheScope: "private" });
    expect((await app.request("/tools/probe", post("modern", "tools/list"))).status).toBe(401);
    expect((await app.request("/own")).status).toBe(401);
    const own = await app.request("/own", { headers: { ...headers, origin: "http://page.invalid" } });
    expect(own.headers.get("access-control-allow-origin")).toBe("http://page.invalid");
    expect([Request, Response]).toEqual(before);
    await endpoint.close();
  });
});
