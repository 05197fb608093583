// A server that is written with the SDK alone, for the three web examples.
import { setTimeout as sleep } from "node:timers/promises";
import { McpServer } from "@modelcontextprotocol/server";
import * as z from "zod";

export function createTimer() {
  const server = new McpServer({ name: "timer", version: "1.0.0" });
  const inputSchema = z.object({ ms: z.number().max(600_000) });
  server.registerTool("wait", { inputSchema }, async ({ ms }, { mcpReq }) => {
    const progressToken = mcpReq._meta?.progressToken;
    if (progressToken !== undefined)
      await mcpReq.notify({ method: "notifications/progress", params: { progressToken, progress: 0 } });
    await sleep(ms, undefined, { signal: mcpReq.signal });
    return { content: [{ type: "text", text: `Waited ${ms} ms` }] };
  });
  return server;
}
