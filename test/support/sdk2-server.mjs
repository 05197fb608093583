// A stdio server on SDK 2.x: node sdk2-server.mjs [serve|reject] [START_DELAY_MS]. `reject` refuses older clients.
import { setTimeout as sleep } from "node:timers/promises";
import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import * as z from "zod";

const [legacy = "serve", delay = 0] = process.argv.slice(2);
await sleep(Number(delay));

function create() {
  const server = new McpServer({ name: "sdk2", version: "1.0.0" }, { capabilities: { logging: {} } });
  const reply = (value) => ({ content: [{ type: "text", text: `${value}` }] });
  server.registerTool("double", { inputSchema: z.object({ n: z.number() }) }, async ({ n }, { mcpReq }) => {
    await mcpReq.log("info", n);
    return reply(n * 2);
  });
  server.registerTool("grow", {}, () => reply(server.registerTool("grown", {}, () => reply("new")).enabled));
  return server;
}
serveStdio(create, { legacy });
