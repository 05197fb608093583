// A yard over given servers, and an HTTP server that a test scripts. Both last until the test ends.
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { openYard } from "@mcpyard/client";
import { onTestFinished } from "vitest";

/** Writes the servers, if any, as the box's user config. */
export async function yardOf(box, mcpServers, options = {}) {
  if (mcpServers) box.write(box.userConfig, { mcpServers });
  const yard = await openYard({ ...box.host, ...options, env: { ...box.env, ...options.env } });
  onTestFinished(() => yard.close());
  return yard;
}

export const toolNamed = (name, more) => ({ name, inputSchema: { type: "object" }, ...more });

/** Listens on loopback, and resolves to the origin. */
export async function listenForTest(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

/**
 * A 2025 Streamable HTTP server with sessions. Change `tools`, replace a handler in `methods`, or set
 * `intercept(request, response, message)` to return true for what it answers itself.
 */
export async function mockHttp(tools = [toolNamed("echo")]) {
  const mock = {
    tools,
    requests: [],
    sessions: new Set(),
    streams: new Set(),
    capabilities: { tools: { listChanged: true } },
    methods: {
      initialize: ({ protocolVersion }) => ({
        protocolVersion,
        capabilities: mock.capabilities,
        serverInfo: { name: "mock", version: "1.0.0" },
      }),
      "tools/list": () => ({ tools: mock.tools }),
      "tools/call": ({ name }) => ({ content: [{ type: "text", text: `called ${name}` }] }),
    },
    count: (method) => mock.requests.filter((request) => request.method === method).length,
    announce(method = "notifications/tools/list_changed") {
      for (const stream of mock.streams)
        stream.write(`data: ${JSON.stringify({ jsonrpc: "2.0", method })}\n\n`);
    },
    /** Holds the next listing, and resolves to the function that answers it with the given tools. */
    holdListing: () =>
      new Promise((onHeld) => {
        const usual = mock.methods["tools/list"];
        mock.methods["tools/list"] = () => {
          mock.methods["tools/list"] = usual;
          return new Promise((answer) => onHeld((held) => answer({ tools: held })));
        };
      }),
    async handle(request, response) {
      const { id, method = request.method, params } = JSON.parse((await text(request)) || "{}");
      mock.requests.push({ method, params, headers: request.headers, url: request.url });
      if (mock.intercept?.(request, response, { id, method, params })) return;
      const session = method === "initialize" ? crypto.randomUUID() : request.headers["mcp-session-id"];
      if (method === "initialize") mock.sessions.add(session);
      if (!mock.sessions.has(session)) return response.writeHead(session ? 404 : 400).end();
      if (method === "GET") {
        mock.streams.add(response.on("close", () => mock.streams.delete(response)));
        return response.writeHead(200, { "content-type": "text/event-stream" }).write(": open\n\n");
      }
      if (id === undefined) return response.writeHead(202).end();
      const answer = await (async () => ({ result: await mock.methods[method](params) }))().catch(
        (error) => ({
          error: { code: -32603, message: error.message },
        }),
      );
      response.writeHead(200, { "content-type": "application/json", "mcp-session-id": session });
      response.end(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
    },
  };
  mock.url = `${await listenForTest(createServer(mock.handle))}/mcp`;
  mock.entry = { type: "http", url: mock.url };
  return mock;
}
