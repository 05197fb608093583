// A stdio server with no SDK, which starts fast and misbehaves on request: node stub-server.mjs [JSON].
import { appendFileSync } from "node:fs";
import { createInterface } from "node:readline";

const options = JSON.parse(process.argv[2] ?? "{}");
if (options.pids) appendFileSync(options.pids, `${process.pid}\n`);
if (options.banner) process.stdout.write(options.banner);
if (options.crashes) setTimeout(() => process.stderr.write(options.crashes, () => process.exit(1)), 300);
if (options.stubborn) {
  process.on("SIGTERM", () => {});
  setInterval(() => {}, 1_000);
}

const send = (message) => process.stdout.write(`${JSON.stringify({ ...message, jsonrpc: "2.0" })}\n`);
const text = (value) => ({
  content: [{ type: "text", text: typeof value === "string" ? value : JSON.stringify(value) }],
});
const never = () => new Promise(() => {});
const hanging = [];
const asked = new Map();
const seen = { hanging: 0, cancelled: 0, methods: [] };
const extra = Array.from({ length: options.tools ?? 0 }, (_, index) => `tool_${index}`);

function ask(method, params) {
  const id = `q${asked.size}`;
  send({ id, method, params });
  return new Promise((resolve) => asked.set(id, resolve));
}

const tools = {
  echo: (args) => text(args.text ?? args),
  pid: () => text(process.pid),
  seen: () => text(seen),
  env: ({ name }) => text(process.env[name] ?? ""),
  raw: ({ result }) => result,
  hang: () => ++seen.hanging && new Promise((resolve) => hanging.push(resolve)),
  /** Answers the calls that hang, cancelled or not. */
  release: () => text(hanging.splice(0).map((resolve) => resolve(text("released"))).length),
  crash: () => process.stderr.write(`fatal: ${process.env.API_KEY}\n`, () => process.exit(3)) && never(),
  roots: async () => text(await ask("roots/list")),
  ask: async (question) =>
    text(
      await ask("elicitation/create", {
        ...question,
        ...(!question.url && {
          requestedSchema: { type: "object", properties: { name: { type: "string" } } },
        }),
      }),
    ),
  big({ bytes, idLast }, id) {
    if (!idLast) return text("x".repeat(bytes));
    send({ result: text("x".repeat(bytes)), id });
    return never();
  },
  write({ stream, line, times = 1 }, id) {
    process[stream].write(line.replace("ID", id).repeat(times));
    return text("written");
  },
  grow({ name }) {
    extra.push(name);
    send({ method: "notifications/tools/list_changed" });
    return text("grown");
  },
};

const describe = (name) => ({
  name,
  description: `Does ${name} to the record that it is given, and says what became of it.`,
  inputSchema: { type: "object", properties: { text: { type: "string", description: "What to work on." } } },
  ...(name === "echo" && options.schema && { inputSchema: options.schema }),
});

const methods = {
  async initialize({ protocolVersion }) {
    if (options.neverStarts) await never();
    const serverInfo = { name: "stub", version: "1.0.0" };
    return {
      protocolVersion: options.revision ?? protocolVersion,
      capabilities: { tools: { listChanged: true } },
      serverInfo,
    };
  },
  ping: () => ({}),
  "tools/list": () => ({ tools: [...(options.tools ? [] : Object.keys(tools)), ...extra].map(describe) }),
  "tools/call": ({ name, arguments: args }, id) => (tools[name] ?? tools.echo)(args, id),
};

createInterface({ input: process.stdin }).on("line", async (line) => {
  const { id, method, params, result } = JSON.parse(line);
  if (!method) return asked.get(id)(result);
  if (method === "notifications/cancelled") seen.cancelled++;
  if (id === undefined) return;
  if (seen.methods.length < 10) seen.methods.push(method);
  if (options.crashes) return;
  if (methods[method]) send({ id, result: await methods[method](params, id) });
  else if (options.onUnknown === "exit") process.stderr.write(options.lastWords ?? "", () => process.exit(1));
  else if (options.onUnknown !== "ignore") send({ id, error: { code: -32601, message: "Method not found" } });
});
