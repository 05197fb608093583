import { message, post, rpc } from "@mcpyard/testing/mcp-requests";
import { probeOnHttp } from "@mcpyard/testing/probe-server";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { expect, test } from "vitest";

const VERSION = "io.modelcontextprotocol/protocolVersion";
const CAPABILITIES = "io.modelcontextprotocol/clientCapabilities";

test("a modern request gets the status and code that the SDK's own entry gives", async () => {
  const { url, server } = await probeOnHttp();
  const link = { era: "modern", transport: "http", shared: true };
  const sdk = createMcpHandler(() => server.hosting.createInstance(link));
  const whoami = { name: "whoami" };
  const headerSets = [
    {},
    { "mcp-name": "other" },
    { "mcp-name": `=?base64?${btoa("whoami")}?=` },
    { "mcp-name": null },
    { "mcp-method": "tools/list" },
    { "mcp-method": null },
    { "mcp-protocol-version": "2025-11-25" },
    { "mcp-protocol-version": null },
  ];
  const requests = [
    ["tools/call", whoami],
    ["tools/call", { name: "missing" }],
    ["tools/call", { name: "whoami", arguments: 1 }],
    ["tools/call", { ...whoami, _meta: { [CAPABILITIES]: undefined } }],
    ["tools/call", { ...whoami, _meta: { [CAPABILITIES]: 1 } }],
    ["tools/call", { ...whoami, _meta: { [VERSION]: "2099-01-01" } }],
    [
      "tools/call",
      {
        name: "raw",
        arguments: {
          result: { resultType: "input_required", inputRequests: { a: { method: "roots/list" } } },
        },
      },
    ],
    ["resources/read", { uri: "probe://a" }],
    ["tasks/get", { taskId: "none" }],
    ["ping", {}],
    ["initialize", {}],
    ["no/such", {}],
  ];
  const outcome = async (response) => [response.status, (await response.json()).error?.code];
  const seen = new Set();
  for (const [method, params] of requests) {
    for (const headers of headerSets) {
      const request = post("modern", method, params, { headers });
      for (const name of Object.keys(headers)) if (headers[name] === null) delete request.headers[name];
      const ours = await outcome(await fetch(url, request));
      expect(ours, JSON.stringify(request)).toEqual(
        await outcome(await sdk.fetch(new Request(url, request))),
      );
      seen.add(ours[0]);
    }
  }
  expect([...seen].sort()).toEqual([200, 400, 404]);
});

test("an argument that a tool mirrors in a header must agree with it", async () => {
  const inputSchema = {
    type: "object",
    properties: { region: { type: "string", "x-mcp-header": "Region" } },
  };
  const tools = [{ listing: { name: "t", inputSchema }, run: () => ({ content: [] }) }];
  const { url } = await probeOnHttp({}, { tools });
  const call = (headers) =>
    rpc(url, "modern", "tools/call", { name: "t", arguments: { region: "eu" } }, { headers });
  expect(await call({ "mcp-param-region": "eu" })).toMatchObject({ status: 200, result: {} });
  expect(await call({ "mcp-param-region": "us" })).toMatchObject({ status: 400, error: { code: -32020 } });
});

test("nothing may be cached, whatever a result says", async () => {
  const { url } = await probeOnHttp();
  for (const method of [
    "server/discover",
    "tools/list",
    "prompts/list",
    "resources/list",
    "resources/read",
  ]) {
    const { result } = await rpc(
      url,
      "modern",
      method,
      method.endsWith("read") ? { uri: "probe://a?ttl=5" } : {},
    );
    expect(result).toMatchObject({ ttlMs: 0, cacheScope: "private" });
  }
});

test("a caller that declares the tasks extension gets a task to poll", async () => {
  const { url } = await probeOnHttp();
  const options = { capabilities: { extensions: { "io.modelcontextprotocol/tasks": {} } } };
  const { result } = await rpc(url, "modern", "tools/call", { name: "job" }, options);
  expect(result.resultType).toBe("task");
  expect((await rpc(url, "modern", "tasks/get", { taskId: result.taskId }, options)).result).toMatchObject({
    status: "completed",
    result: { structuredContent: { as: "task" } },
  });
});

test("a batch is answered as one", async () => {
  const { url } = await probeOnHttp();
  const batch = (size) => {
    const calls = Array.from({ length: size }, (_, id) => message("legacy", "ping", {}, { id }));
    const body = JSON.stringify([...calls, { jsonrpc: "2.0", method: "notifications/initialized" }]);
    return fetch(url, { ...post("legacy", "ping"), body });
  };
  expect((await (await batch(2)).json()).map(({ id }) => id)).toEqual([0, 1]);
  expect((await batch(101)).status).toBe(400);
});
