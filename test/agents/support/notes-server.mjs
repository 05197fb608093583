// A stdio server that adds its start, and each call that reaches it, to a ledger: `node notes-server.mjs LEDGER LABEL`.
import { appendFileSync } from "node:fs";
import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

const [file, label] = process.argv.slice(2);
const note = (event) => appendFileSync(file, `${label}.${event}\n`);
note("start");

const TOOLS = { read: true, peek: true, write: false, drop: false, hooked: false, asked: false };

// The SDK's default is nought, and a list that may not be kept is asked for at every launch.
const cacheHints = { "tools/list": { ttlMs: 3_600_000 } };

serveStdio(() => {
  const server = new McpServer({ name: label, version: "1.0.0" }, { cacheHints });
  for (const [name, readOnlyHint] of Object.entries(TOOLS)) {
    server.registerTool(name, { annotations: { readOnlyHint } }, () => {
      note(name);
      return { content: [{ type: "text", text: `${label} ran ${name}` }] };
    });
  }
  return server;
});
