// The Host, Origin and token guards in front of the SDK's own handler, in a Hono app.
// MCP_TOKEN=secret node hono.ts [PORT]
import { serve } from "@hono/node-server";
import { guards } from "@mcpyard/http";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { Hono } from "hono";
import { createTimer } from "./server.ts";

const port = Number(process.argv[2] ?? 3000);
// A blank token is an error, and lets nobody in.
const token = process.env.MCP_TOKEN ?? "";
const handler = createMcpHandler(createTimer);

const app = new Hono()
  .get("/", (c) => c.text("My app"))
  .all("/mcp", guards({ port, token }), (c) => handler.fetch(c.req.raw));

serve({ fetch: app.fetch, hostname: "127.0.0.1", port }, () => console.log("Listening"));
