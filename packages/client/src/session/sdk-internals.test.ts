// The contract with the SDK: run this before changing its version.
import { createServer } from "@mcpyard/server-kit";
import { onHttp } from "@mcpyard/testing/gateways";
import { connectClient } from "@mcpyard/testing/mcp-clients";
import { toolNamed } from "@mcpyard/testing/yards";
import { expect, test } from "vitest";
import { hasUsableHeaders } from "./sdk-internals.js";

const marked = (header) =>
  toolNamed("a", {
    inputSchema: { type: "object", properties: { region: { type: "string", "x-mcp-header": header } } },
  });

test.each([
  ["SDK 2.x, 2026", false],
  ["SDK 2.x, 2025", true],
])("the SDK judges a tool's header marks for %s", async (kind, takesBadMark) => {
  const { client } = await connectClient(kind, await onHttp(createServer({ name: "s", tools: [] })));
  expect([
    hasUsableHeaders(marked("Region"), client),
    hasUsableHeaders(marked("not a name"), client),
  ]).toEqual([true, takesBadMark]);
});
