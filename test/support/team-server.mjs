// A stdio server on the SDK, for a team's gateway: node team-server.mjs [CALLS_FILE].
import { appendFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import * as z from "zod";

const [callsFile] = process.argv.slice(2);
const reply = (text) => ({ content: [{ type: "text", text }] });
const readOnly = { annotations: { readOnlyHint: true } };

serveStdio(() => {
  const server = new McpServer({ name: "team", version: "1.0.0" });
  const inputSchema = z.object({ text: z.string(), ms: z.number().default(0) });
  server.registerTool("echo", { inputSchema, ...readOnly }, async ({ text, ms }) => {
    if (callsFile) appendFileSync(callsFile, `${text}\n`);
    await sleep(ms);
    return reply(text);
  });
  server.registerTool("trace", readOnly, ({ mcpReq }) => reply(`${mcpReq._meta?.traceparent}`));
  server.registerTool("fail", readOnly, () => ({ ...reply("CANARY"), isError: true }));
  server.registerTool("drop", {}, () => reply("dropped"));
  return server;
});
