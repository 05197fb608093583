// A stdio server that adds its start, and each call that reaches it, to a ledger: `node notes-server.mjs LEDGER LABEL`.
import { appendFileSync } from "node:fs";
import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

const [file, label] = process.argv.slice(2);
const note = (event) => appendFileSync(file, `${label}.${event}\n`);
note("start");

const TOOLS = { read: true, peek: true, write: false, drop: false, hooked: false, asked: false };

serveStdio(() => {
  const server = new McpServer({ name: label, version: "1.0.0" });
  for (const [name, readOnlyHint] of Object.entries(TOOLS)) {
    server.registerTool(name, { annotations: { readOnlyHint } }, () => {
      note(name);
      return { content: [{ type: "text", text: `${label} ran ${name}` }] };
    });
  }
  return server;
});
