// A model API on loopback that obeys the prompts made by prompts.mjs. It prints its port, then one
// line of JSON for each request.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { APIS } from "./model-apis.mjs";
import { ordersIn } from "./prompts.mjs";

const fullName = ({ namespace, name }) => (namespace ? `${namespace}__${name}` : name);

function decide({ tools, messages }) {
  const last = messages.findLastIndex(({ role, text }) => role === "user" && ordersIn(text).length > 0);
  const order = last === -1 ? {} : ordersIn(messages[last].text).at(-1);
  // Without tools, this is a side request, such as one for a title.
  if (tools.length === 0 || last === -1) return { text: "nothing to do" };
  if (order.calls) {
    const results = messages.slice(last).filter(({ role }) => role === "tool");
    const offered = ([name]) => tools.find((tool) => fullName(tool).endsWith(name));
    const next = (order.skipsMissing ? order.calls.filter(offered) : order.calls)[results.length];
    if (!next) return { text: `tools said: ${results.map(({ text }) => text).join("\n")}` };
    const tool = offered(next);
    if (!tool) return { text: `no tool ${next[0]} among ${tools.map(fullName).join(" ")}` };
    return { call: { ...tool, input: JSON.stringify(next[1] ?? {}) } };
  }
  if (!order.say) return order;
  const said = messages.flatMap(({ text }) => ordersIn(text)).flatMap(({ say }) => say ?? []);
  return { text: `heard: ${said.join(", ")}` };
}

let count = 0;
const server = createServer(async (request, response) => {
  const api = APIS[new URL(request.url, "http://localhost").pathname];
  if (!api || request.method !== "POST") return response.writeHead(404).end();
  const body = await json(request);
  const asked = api.read(body);
  const reply = decide(asked);
  const effort = body.output_config?.effort ?? body.reasoning?.effort ?? body.reasoning_effort;
  const notes = JSON.stringify(body).match(/(?<=note:)[\w-]+/g) ?? [];
  console.log(JSON.stringify({ model: body.model, effort, tools: asked.tools.map(fullName), notes, reply }));
  if (reply.hang) return;
  if (reply.fail) {
    const error = { type: "invalid_request_error", message: reply.fail };
    response.writeHead(400, { "content-type": "application/json" });
    return response.end(JSON.stringify({ type: "error", error }));
  }
  response.writeHead(200, { "content-type": "text/event-stream" });
  for (const event of api.stream(reply, `id_${++count}`, body)) {
    const data = typeof event === "string" ? event : JSON.stringify(event);
    response.write(`${event.type ? `event: ${event.type}\n` : ""}data: ${data}\n\n`);
  }
  response.end();
});
server.listen(0, "127.0.0.1", () => console.log(server.address().port));
process.stdin.resume().on("end", () => process.exit());
