// The contract with the SDK: run this before changing its version.
import { connectClient } from "@mcpyard/testing/mcp-clients";
import { createMcpHandler, InMemoryTransport, McpServer } from "@modelcontextprotocol/server";
import { expect, test } from "vitest";
import { directDispatch, shapeContextsOnce, supplyInputSchemas } from "./sdk-internals.js";

function instanceWith(onCall) {
  const instance = new McpServer({ name: "s", version: "1" }, { capabilities: { tools: {} } });
  instance.server.setRequestHandler("tools/list", () => ({ tools: [] }));
  instance.server.setRequestHandler("tools/call", (_, context) => ({
    content: [{ type: "text", text: onCall(context) }],
  }));
  return instance;
}

test("a request that is dispatched directly is checked, gets a whole context, and is answered", async () => {
  const instance = instanceWith(
    ({ mcpReq, http }) => `${typeof mcpReq.log} ${typeof mcpReq.elicitInput} ${http.req.url}`,
  );
  const [near, far] = InMemoryTransport.createLinkedPair();
  const answers = [];
  near.onmessage = (message) => answers.push(message);
  shapeContextsOnce(instance.server);
  const dispatch = directDispatch(instance.server);
  await instance.connect(far);
  const request = new Request("http://localhost/mcp");
  dispatch({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "a" } }, { request });
  dispatch({ jsonrpc: "2.0", id: 2, method: "tools/call", params: { name: 7 } }, { request });
  await expect
    .poll(() => answers.toSorted((a, b) => a.id - b.id))
    .toMatchObject([
      { result: { content: [{ text: "function function http://localhost/mcp" }] } },
      { error: { code: expect.any(Number) } },
    ]);
});

test("the SDK's HTTP entry asks us which headers a call must carry", async () => {
  const schema = { type: "object", properties: { region: { type: "string", "x-mcp-header": "Region" } } };
  const handler = createMcpHandler(() => {
    const instance = instanceWith(() => "ran");
    supplyInputSchemas(instance, (tool) => (tool === "marked" ? schema : undefined));
    return instance;
  });
  const fetch = (url, init) => handler.fetch(new Request(url, init));
  const { call } = await connectClient("SDK 2.x, 2026", "http://localhost/mcp", { fetch });
  expect((await call("plain", { region: "eu" })).content[0].text).toBe("ran");
  await expect(call("marked", { region: "eu" })).rejects.toThrow(/Mcp-Param-Region/i);
});
