import { createAgentTools } from "@mcpyard/agent-tools";
import { createConnection } from "@mcpyard/client";
import { YardError } from "@mcpyard/core";
import { sandbox } from "@mcpyard/testing";
import { gatewayOf, onHttp } from "@mcpyard/testing/gateways";
import { CLIENT_KINDS, connectClient } from "@mcpyard/testing/mcp-clients";
import { mockHttp, toolNamed, yardOf } from "@mcpyard/testing/yards";
import { loadServers } from "@mcpyard/trust";
import { expect, onTestFinished, test, vi } from "vitest";
import { createCli } from "../apps/cli/src/cli.js";
import { createProgram } from "../apps/cli/src/program.js";

async function setUp() {
  const [box, mock] = [
    sandbox(),
    await mockHttp([toolNamed("get.row", { annotations: { readOnlyHint: true } })]),
  ];
  box.write(box.userConfig, { mcpServers: { db: mock.entry } });
  return { box, mock };
}

const said = (text) => ({ content: [{ type: "text", text }] });
const agentTool = (yard, name) => createAgentTools(yard, { defer: true }).find((tool) => tool.name === name);

test("one step sees a call from each face, once, and every call that the server gets", async () => {
  const { box, mock } = await setUp();
  const seen = [];
  const step = (call, next) => {
    seen.push([call.arguments.from, call.server, call.tool, call.caller.via]);
    return next();
  };
  const gateway = await gatewayOf(box, undefined, { defer: true });
  const bridge = await gatewayOf(box, undefined, { only: ["db"], prefix: false });
  const yard = await yardOf(box);
  for (const each of [gateway.yard, bridge.yard, yard]) each.use(step);
  const [[{ name }], [{ name: served }]] = [await yard.listTools(), await gateway.yard.listTools()];

  await yard.callTool(name, { from: "yard" });
  await yard.connection("db").callTool("get.row", { from: "connection" });
  await agentTool(yard, "CallMcpTool").handler({ name, arguments: { from: "CallMcpTool" } });
  const alone = createConnection(loadServers(box.host).approved[0], { ...box.host, steps: [step] });
  await alone.callTool("get.row", { from: "alone" }).finally(() => alone.close());
  const direct = await connectClient("SDK 1.x", gateway);
  await direct.call(served, { from: "gateway" });
  await direct.call("CallMcpTool", { name: served, arguments: { from: "deferred" } });
  await (await connectClient("SDK 2.x, 2026", await onHttp(gateway))).call(served, { from: "http" });
  await (await connectClient("SDK 1.x", bridge)).call("get.row", { from: "bridge" });
  const printed = vi.spyOn(process.stdout, "write").mockReturnValue(true);
  onTestFinished(() => printed.mockRestore());
  const program = await createProgram(
    { ...createCli(), ...box.host, steps: [step] },
    (command) => command === "call",
  );
  await program.parseAsync(["call", "db", "get.row", "from=cli"], { from: "user" });

  const via = {
    host: ["yard", "connection", "CallMcpTool", "alone"],
    gateway: ["gateway", "deferred", "http", "bridge"],
    cli: ["cli"],
  };
  expect(seen).toEqual(
    Object.entries(via).flatMap(([face, froms]) => froms.map((from) => [from, "db", "get.row", face])),
  );
  expect(mock.count("tools/call")).toBe(seen.length);
});

test.each(["McpConfig", "RefreshMcpTools", "ListMcpResources", "ReadMcpResource", "SearchMcpTools"])(
  "%s passes it too",
  async (name) => {
    const { box } = await setUp();
    const gateway = await gatewayOf(box, undefined, { defer: true });
    gateway.yard.use(async (call) =>
      said(`${call.server} ${(await call.listing()).name} ${call.isAgentTool} ${call.caller.client?.name}`),
    );
    expect(await agentTool(gateway.yard, name).handler({})).toEqual(said(`yard ${name} true undefined`));
    expect(await (await connectClient("SDK 1.x", gateway, { name: "editor" })).call(name)).toEqual(
      said(`yard ${name} true editor`),
    );
  },
);

test("steps run in order, and may change the arguments and the result", async () => {
  const { box, mock } = await setUp();
  const marking = (mark) => async (call, next) => {
    call.arguments = { trail: call.arguments.trail + mark };
    return said((await next()).content[0].text + mark);
  };
  const yard = (await yardOf(box, undefined, { steps: [marking("1")] })).use(marking("2")).use(marking("3"));
  expect(await yard.connection("db").callTool("get.row", { trail: "" })).toEqual(said("called get.row321"));
  expect(mock.requests.at(-1).params.arguments).toEqual({ trail: "123" });
});

test("a refusal starts no server, and reaches the caller", async () => {
  const { box, mock } = await setUp();
  const yard = (await yardOf(box)).use(({ caller }) => {
    throw new YardError("PERMISSION_DENIED", `Not for ${caller.name}`);
  });
  await expect(yard.connection("db").callTool("get.row", {}, { caller: "guest" })).rejects.toThrow(
    "Not for guest",
  );
  expect(mock.requests).toEqual([]);
});

test("a step gets the tool as the server lists it now, not as it was cached", async () => {
  const { box, mock } = await setUp();
  const first = await yardOf(box);
  await first.listTools().finally(() => first.close());
  mock.tools = [toolNamed("get.row", { annotations: { readOnlyHint: false } })];
  const yard = (await yardOf(box)).use(async (call) =>
    said(`${(await call.listing()).annotations.readOnlyHint}`),
  );
  expect(yard.connection("db").tool("get.row").annotations.readOnlyHint).toBe(true);
  expect(await yard.connection("db").callTool("get.row")).toEqual(said("false"));
});

test.each(CLIENT_KINDS)("a step's question reaches the person behind %s, as text", async (kind) => {
  const { box, mock } = await setUp();
  const gateway = await gatewayOf(box, undefined, { only: ["db"], prefix: false });
  gateway.yard.use(async (call, next) =>
    (await call.ask("Go\x1b[2J on?")) ? next() : said(`refused, ${call.canAsk}`),
  );
  const asked = [];
  const answering = (approve) => ({
    onElicit: ({ message }) => asked.push(message) && { action: "accept", content: { approve } },
  });
  const textOf = async (options) =>
    (await (await connectClient(kind, gateway, options)).call("get.row")).content[0].text;
  expect([await textOf(answering(true)), await textOf(answering(false)), await textOf({})]).toEqual([
    "called get.row",
    "refused, true",
    "refused, false",
  ]);
  expect([asked[0], mock.count("tools/call")]).toEqual(["Go\\u001b[2J on?", 1]);
});
