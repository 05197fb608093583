// The least that an HTTP server can be, so that a benchmark times the client. /stream answers in a stream.
import { createServer } from "node:http";

const tools = [{ name: "echo", inputSchema: { type: "object", properties: { text: { type: "string" } } } }];
const serverInfo = { name: "echo", version: "1.0.0" };
const results = {
  initialize: ({ protocolVersion }) => ({ protocolVersion, capabilities: { tools: {} }, serverInfo }),
  "tools/list": () => ({ tools }),
  "tools/call": (params) => ({ content: [{ type: "text", text: params.arguments.text }] }),
};

function respond({ url }, response, { id, method, params }) {
  if (id === undefined) return response.writeHead(202).end();
  const result = results[method]?.(params);
  const answer = result ? { result } : { error: { code: -32601, message: "Method not found" } };
  const json = JSON.stringify({ jsonrpc: "2.0", id, ...answer });
  response.setHeader("content-type", url === "/stream" ? "text/event-stream" : "application/json");
  response.end(url === "/stream" ? `event: message\ndata: ${json}\n\n` : json);
}

const server = createServer((request, response) => {
  if (request.method !== "POST") return response.writeHead(request.url.includes("/.") ? 404 : 405).end();
  const chunks = [];
  request.on("data", (chunk) => chunks.push(chunk));
  request.on("end", () => respond(request, response, JSON.parse(Buffer.concat(chunks))));
});
server.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}`));
