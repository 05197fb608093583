// A guarded MCP endpoint in a Fastify app, which parses JSON bodies by itself.
// MCP_TOKEN=secret node fastify.ts [PORT]
import { getRequestListener } from "@hono/node-server";
import { createEndpoint } from "@mcpyard/http";
import Fastify from "fastify";
import { createTimer } from "./server.ts";

const port = Number(process.argv[2] ?? 3000);
// A blank token is an error, and lets nobody in.
const token = process.env.MCP_TOKEN ?? "";
const endpoint = createEndpoint(createTimer, { port, token });

const app = Fastify({ bodyLimit: 4 * 2 ** 20 });
app.get("/", () => "My app");
app.all("/mcp", async (req, reply) => {
  const answer = (request: Request) => endpoint.fetch(request, { parsedBody: req.body });
  await getRequestListener(answer, { overrideGlobalObjects: false })(req.raw, reply.hijack().raw);
});

await app.listen({ port, host: "127.0.0.1" });
console.log("Listening");
