// A server on the SDK that holds state, reports progress and asks: node stateful-server.mjs [legacy].
// Without `legacy` it speaks both eras.
import { inputRequired, McpServer } from "@modelcontextprotocol/server";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import * as z from "zod";

const FORM = { type: "object", properties: { name: { type: "string" } } };
const text = (value) => ({ content: [{ type: "text", text: JSON.stringify(value) }] });
const [held, cancelled, watched] = [new Map(), [], new Set()];
let count = 0;

function create() {
  const capabilities = { resources: { subscribe: true }, logging: {} };
  const server = new McpServer({ name: "stateful", version: "1.0.0" }, { capabilities });
  const tool = (name, run) => server.registerTool(name, { inputSchema: z.looseObject({}) }, run);
  tool("count", () => text(++count));
  tool("state", () => text({ held: [...held.keys()].sort(), cancelled, watched: [...watched] }));
  tool("hold", async ({ label }, { mcpReq }) => {
    const progressToken = mcpReq._meta?.progressToken;
    if (progressToken !== undefined)
      await mcpReq.notify({
        method: "notifications/progress",
        params: { progressToken, progress: 1, message: label },
      });
    await new Promise((release) => {
      held.set(label, release);
      mcpReq.signal.addEventListener("abort", () => release(cancelled.push(label)));
    });
    held.delete(label);
    return text(label);
  });
  tool("release", ({ label }) => text(held.get(label)() ?? label));
  tool("ask", ({ message }, { mcpReq: { inputResponses } }) =>
    inputResponses
      ? text(inputResponses.answer)
      : inputRequired({
          inputRequests: { answer: inputRequired.elicit({ message, requestedSchema: FORM }) },
        }),
  );
  tool("touch", async ({ uri }) => text((await server.server.sendResourceUpdated({ uri })) ?? uri));
  server.registerResource("a", "note://a", {}, () => ({ contents: [] }));
  server.server.setRequestHandler("resources/subscribe", ({ params }) => watched.add(params.uri) && {});
  server.server.setRequestHandler("resources/unsubscribe", ({ params }) => watched.delete(params.uri) && {});
  return server;
}

if (process.argv[2] === "legacy") await create().connect(new StdioServerTransport());
else serveStdio(create);
