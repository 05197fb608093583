// A guarded MCP endpoint in an Express app that parses every JSON body.
// MCP_TOKEN=secret node express.ts [PORT]
import { getRequestListener } from "@hono/node-server";
import { createEndpoint } from "@mcpyard/http";
import express from "express";
import { createTimer } from "./server.ts";

const port = Number(process.argv[2] ?? 3000);
// A blank token is an error, and lets nobody in.
const token = process.env.MCP_TOKEN ?? "";
const endpoint = createEndpoint(createTimer, { port, token });

const app = express();
app.use(express.json({ limit: "4mb" }));
app.get("/", (_, res) => res.send("My app"));
app.all("/mcp", (req, res) => {
  const answer = (request: Request) => endpoint.fetch(request, { parsedBody: req.body });
  return getRequestListener(answer, { overrideGlobalObjects: false })(req, res);
});

app.listen(port, "127.0.0.1", () => console.log("Listening"));
