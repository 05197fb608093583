// A stdio server on SDK 1.x.
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import * as z from "zod";

const server = new McpServer({ name: "sdk1", version: "1.0.0" });
server.registerTool("double", { inputSchema: { n: z.number() } }, ({ n }) => ({
  content: [{ type: "text", text: `${n * 2}` }],
}));
await server.connect(new StdioServerTransport());
