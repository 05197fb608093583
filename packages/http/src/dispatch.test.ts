import { createServer, defineTool, directDispatch, structuredResult } from "@mcpyard/server-kit";
import { onHttp } from "@mcpyard/testing/gateways";
import { CLIENT_KINDS, connectClient } from "@mcpyard/testing/mcp-clients";
import { expect, test, vi } from "vitest";
import * as z from "zod";

vi.mock("@mcpyard/server-kit", async (original) => ({ ...(await original()), directDispatch: vi.fn() }));

test("an SDK without the member that direct dispatch needs is found out", async () => {
  const actual = await vi.importActual("@mcpyard/server-kit");
  expect(actual.directDispatch({ buildContext() {} })).toBeUndefined();
});

test.each(CLIENT_KINDS)("%s is then served by the public way", async (kind) => {
  const whoami = defineTool({
    name: "whoami",
    input: z.object({}),
    run: (_, call) => structuredResult({ user: call.header("x-user") }),
  });
  const url = await onHttp(createServer({ name: "s", tools: [whoami] }));
  directDispatch.mockClear();
  const { call } = await connectClient(kind, url, { headers: { "x-user": "a" } });
  expect((await call("whoami")).structuredContent).toEqual({ user: "a" });
  expect(directDispatch).toHaveReturnedWith(undefined);
});
