// node skills.mjs sdk|tmcp|hono stdio|http SKILLS_FOLDER TMCP_FOLDER
// Peers written as their manuals show. Each keeps its answers ready in memory, and has no guards or watchers.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const [peer, transport, folder, tmcpFolder] = process.argv.slice(2);
const info = { name: peer, version: "1.0.0" };
const description = "Reads a skill";

const answers = new Map();
function readSkill({ slug }) {
  if (!answers.has(slug)) {
    const [, head, body] = readFileSync(join(folder, slug, "SKILL.md"), "utf8").split("---\n");
    const metadata = Object.fromEntries(
      head
        .trim()
        .split("\n")
        .map((line) => line.split(": ")),
    );
    const skill = { uri: `skill://${slug}/SKILL.md`, body, metadata, references: [], files: [] };
    answers.set(slug, { content: [{ type: "text", text: JSON.stringify(skill) }], structuredContent: skill });
  }
  return answers.get(slug);
}

async function listen(handle) {
  const [{ Hono }, { serve }] = await Promise.all([import("hono"), import("@hono/node-server")]);
  const { fetch } = new Hono().all("/mcp", handle);
  serve({ fetch, hostname: "127.0.0.1", port: 0 }, ({ port }) =>
    console.error(`http://127.0.0.1:${port}/mcp`),
  );
}

const peers = {
  async sdk() {
    const [{ McpServer, createMcpHandler }, { serveStdio }, z] = await Promise.all([
      import("@modelcontextprotocol/server"),
      import("@modelcontextprotocol/server/stdio"),
      import("zod"),
    ]);
    const inputSchema = z.object({ slug: z.string() });
    function factory() {
      const server = new McpServer(info);
      server.registerTool("read_skill", { description, inputSchema }, readSkill);
      return server;
    }
    if (transport === "stdio") return serveStdio(factory);
    const handler = createMcpHandler(factory);
    await listen((c) => handler.fetch(c.req.raw));
  },
  async tmcp() {
    const { resolve } = createRequire(join(tmcpFolder, "package.json"));
    const names = ["tmcp", "@tmcp/adapter-valibot", "valibot", `@tmcp/transport-${transport}`];
    const [{ McpServer }, { ValibotJsonSchemaAdapter }, v, { HttpTransport, StdioTransport }] =
      await Promise.all(names.map((name) => import(pathToFileURL(resolve(name)))));
    const server = new McpServer(info, {
      adapter: new ValibotJsonSchemaAdapter(),
      capabilities: { tools: {} },
    });
    server.tool({ name: "read_skill", description, schema: v.object({ slug: v.string() }) }, readSkill);
    if (transport === "stdio") return new StdioTransport(server).listen();
    const http = new HttpTransport(server, { path: "/mcp" });
    await listen((c) => http.respond(c.req.raw));
  },
  /** No MCP at all: the limit. */
  hono: () =>
    listen(async (c) => {
      const { id, params } = await c.req.json();
      return c.json({ jsonrpc: "2.0", id, result: params?.arguments ? readSkill(params.arguments) : {} });
    }),
};
await peers[peer]();
