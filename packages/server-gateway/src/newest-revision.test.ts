import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { sandbox } from "@mcpyard/testing";
import { gatewayOf, onHttp } from "@mcpyard/testing/gateways";
import { MODERN, rpc } from "@mcpyard/testing/mcp-requests";
import { textOf } from "@mcpyard/testing/upstreams";
import { listenForTest, toolNamed } from "@mcpyard/testing/yards";
import { expect, test } from "vitest";

const TASKS = "io.modelcontextprotocol/tasks";
const said = (value) => ({ content: [{ type: "text", text: value }] });

/** A bridge to a server of protocol 2026-07-28 with these methods. One that throws answers with that error. */
async function bridgeTo(own, options?) {
  const methods = {
    "server/discover": () => ({
      supportedVersions: [MODERN],
      capabilities: { tools: {}, extensions: { [TASKS]: {} } },
    }),
    "tools/list": () => ({ tools: [toolNamed("work")] }),
    ...own,
  };
  const server = createServer(async (request, response) => {
    const { id, method, params } = JSON.parse(await text(request));
    const outcome = await (async () => methods[method](params, request.headers))().then(
      (result) => ({ result: { resultType: "complete", ttlMs: 60_000, cacheScope: "private", ...result } }),
      (error) => ({ error }),
    );
    response.writeHead(outcome.error ? 400 : 200, { "content-type": "application/json" });
    response.end(JSON.stringify({ jsonrpc: "2.0", id, ...outcome }));
  });
  const entry = { type: "http", url: await listenForTest(server) };
  const bridge = await gatewayOf(sandbox(), { s: entry }, { only: ["s"], prefix: false, ...options });
  const url = await onHttp(bridge);
  const ask = async (method, params, capabilities = {}) => {
    const { result, error } = await rpc(url, "modern", method, params, {
      capabilities,
      headers: params.taskId && { "mcp-name": params.taskId },
    });
    return result ?? error;
  };
  return { ask, connection: bridge.yard.connection("s") };
}

test("several requests for input keep their keys, and the call passes the chain once", async () => {
  let passes = 0;
  const inputRequests = {
    summary: { method: "sampling/createMessage", params: { messages: [], maxTokens: 1 } },
    where: { method: "roots/list" },
  };
  const call = ({ inputResponses, requestState }) =>
    requestState
      ? said(JSON.stringify(inputResponses))
      : { resultType: "input_required", inputRequests, requestState: "theirs" };
  const { ask } = await bridgeTo({ "tools/call": call }, { steps: [(_, next) => ++passes && next()] });
  const able = { sampling: {}, roots: {} };
  const asked = await ask("tools/call", { name: "work" }, able);
  const inputResponses = { summary: { model: "m" }, where: { roots: [] } };
  const done = await ask(
    "tools/call",
    { name: "work", inputResponses, requestState: asked.requestState },
    able,
  );
  expect([asked.inputRequests, JSON.parse(textOf(done)), passes]).toEqual([inputRequests, inputResponses, 1]);
});

test("a task reaches a client that takes tasks, with the chain's result, and is waited out for a host", async () => {
  const requiredCapabilities = { extensions: { [TASKS]: {} } };
  const methods = {
    "tools/call": ({ _meta }) =>
      _meta["io.modelcontextprotocol/clientCapabilities"].extensions?.[TASKS]
        ? { resultType: "task", taskId: "t", status: "working" }
        : Promise.reject({ code: -32021, message: "Tasks only", data: { requiredCapabilities } }),
    "tasks/get": ({ taskId }) => ({ taskId, status: "completed", result: said("done") }),
  };
  const { ask, connection } = await bridgeTo(methods, {
    steps: [async (_, next) => said(`checked ${textOf(await next())}`)],
  });
  expect(await ask("tools/call", { name: "work" })).toMatchObject({
    code: -32021,
    data: { requiredCapabilities },
  });
  expect(await ask("tools/call", { name: "work" }, requiredCapabilities)).toMatchObject({
    resultType: "task",
    taskId: "t",
  });
  expect(textOf((await ask("tasks/get", { taskId: "t" }, requiredCapabilities)).result)).toBe("checked done");
  expect(textOf(await connection.callTool("work"))).toBe("checked done");
});

test("when a tool's header marks change, it is listed again and the call goes through", async () => {
  let header = "region";
  const { connection } = await bridgeTo({
    "tools/list": () => ({
      tools: [
        toolNamed("work", {
          inputSchema: { type: "object", properties: { at: { type: "string", "x-mcp-header": header } } },
        }),
      ],
    }),
    "tools/call": (_, headers) =>
      headers[`mcp-param-${header}`]
        ? said(header)
        : Promise.reject({ code: -32020, message: "Header mismatch" }),
  });
  expect(textOf(await connection.callTool("work", { at: "north" }))).toBe("region");
  header = "zone";
  expect(textOf(await connection.callTool("work", { at: "north" }))).toBe("zone");
});
