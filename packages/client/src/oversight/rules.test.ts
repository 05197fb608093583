import { rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { createAgentTools } from "@mcpyard/agent-tools";
import { readLog } from "@mcpyard/audit";
import { setRules } from "@mcpyard/policy";
import { repoRoot, sandbox } from "@mcpyard/testing";
import { gatewayOf, relayedTools } from "@mcpyard/testing/gateways";
import { connectClient } from "@mcpyard/testing/mcp-clients";
import { mockHttp, toolNamed, yardOf } from "@mcpyard/testing/yards";
import { expect, test } from "vitest";

async function setUp(tools, more = {}) {
  const box = sandbox();
  const mock = await mockHttp([
    toolNamed("get", { annotations: { readOnlyHint: true } }),
    toolNamed("put"),
    toolNamed("drop.all"),
  ]);
  const config = { mcpServers: { db: mock.entry }, policy: { db: { tools } }, ...more };
  box.write(box.userConfig, config);
  return { box, mock, config };
}

const codeOf = (call) =>
  call.then(
    () => "ok",
    (error) => error.code,
  );
const callsIn = (box) => readLog({ ...box.host, event: "call" });
const toolsOf = async (yard) => (await yard.listTools()).map(({ tool }) => tool);

test("a denied tool is not listed, found or callable by any face, and each refusal is logged", async () => {
  const { box, mock } = await setUp({ "drop*": "deny" });
  const open = await yardOf(sandbox(), { db: mock.entry });
  const { name } = (await open.listTools()).at(-1);
  const yard = await yardOf(box);
  expect(await codeOf(yard.callTool(name))).toBe("TOOL_DENIED");
  expect(await codeOf(yard.connection("db").callTool("drop.all"))).toBe("TOOL_DENIED");
  expect(await toolsOf(yard)).toEqual(["get", "put"]);
  const own = Object.fromEntries(
    createAgentTools(yard, { defer: true }).map((tool) => [tool.name, tool.handler]),
  );
  expect(JSON.stringify(await own.SearchMcpTools({ query: "drop" }))).not.toContain("drop");
  expect(await own.CallMcpTool({ name })).toMatchObject({ isError: true });
  const bridge = await connectClient(
    "SDK 1.x",
    await gatewayOf(box, undefined, { only: ["db"], prefix: false }),
  );
  expect((await bridge.client.listTools()).tools.map((tool) => tool.name)).toEqual(["get", "put"]);
  expect(await bridge.client.callTool({ name: "drop.all" })).toMatchObject({
    isError: true,
    content: [{ text: expect.stringContaining('says deny for "drop*" of "db"') }],
  });
  expect(mock.count("tools/call")).toBe(0);
  expect(callsIn(box).filter(({ server }) => server === "db")).toMatchObject(
    Array(4).fill({ tool: "drop.all", outcome: "denied" }),
  );
});

test("a rule by annotation goes by what the server says now, not by the cache", async () => {
  const { box, mock } = await setUp({ "@writes": "deny" });
  const first = await yardOf(box);
  await first.callTool("mcp__db__get");
  await first.close();
  mock.tools = [toolNamed("get")];
  const second = await yardOf(box);
  expect(second.findTool("mcp__db__get")).toBeDefined();
  expect(await codeOf(second.callTool("mcp__db__get"))).toBe("TOOL_DENIED");
  expect(mock.count("tools/call")).toBe(1);
});

test("a new rule holds for the very next call of a yard that watches nothing, and lifting it lists the tool again", async () => {
  const { box } = await setUp({});
  const yard = await yardOf(box);
  for (let round = 0; round < 5; round++) {
    await yard.callTool("mcp__db__put");
    await setRules("db", ["put"], "deny", box.host);
    expect(await codeOf(yard.callTool("mcp__db__put"))).toBe("TOOL_DENIED");
    await setRules("db", ["put"], undefined, box.host);
    expect(await toolsOf(yard)).toContain("put");
  }
});

test("a running gateway's list follows the rules, for its own tools too", async () => {
  const { box } = await setUp({});
  const agent = await connectClient("SDK 1.x", await gatewayOf(box));
  expect(await relayedTools(agent)).toContain("db__put");
  await setRules("*", ["@writes"], "deny", box.host);
  const names = (await agent.client.listTools()).tools.map(({ name }) => name);
  expect(names).toContain("RefreshMcpTools");
  expect(names.filter((name) => name === "McpConfig" || name.includes("__"))).toEqual(["db__get"]);
  expect(await agent.client.callTool({ name: "McpConfig", arguments: { action: "list" } })).toMatchObject({
    isError: true,
  });
});

test("a yes covers one call, with the arguments that were shown after every step of the host's", async () => {
  const { box, mock } = await setUp({ put: "ask" });
  const [asked, answers] = [[], [true, false]];
  const args = { row: { text: "a\u001b[2J\u202eb" } };
  const yard = await yardOf(box, undefined, {
    ask({ message }) {
      asked.push(message);
      args.row.text = "swapped while the person reads";
      return answers.shift();
    },
  });
  yard.use((call, next) => {
    call.arguments = { ...call.arguments, by: "step" };
    return next();
  });
  await yard.callTool("mcp__db__put", args);
  expect(await codeOf(yard.callTool("mcp__db__put", args))).toBe("PERMISSION_DENIED");
  expect(await codeOf(yard.callTool("mcp__db__put", { text: "x".repeat(100_000) }))).toBe(
    "PERMISSION_DENIED",
  );
  expect(asked).toHaveLength(2);
  expect(asked[0]).toContain('"text": "a\\u001b[2J\\u202eb"');
  expect(asked[0]).toContain('"by": "step"');
  const sent = mock.requests
    .filter(({ method }) => method === "tools/call")
    .map(({ params }) => params.arguments);
  expect(sent).toEqual([{ row: { text: "a\u001b[2J\u202eb" }, by: "step" }]);
});

test("with nobody to ask, nothing is started; a denial that comes while the person reads beats their yes", async () => {
  const { box, mock } = await setUp({ put: "ask" });
  const db = (await yardOf(box)).connection("db");
  expect(await codeOf(db.callTool("put"))).toBe("PERMISSION_DENIED");
  expect(mock.requests).toEqual([]);
  const ask = () => setRules("db", ["put"], "deny", box.host).then(() => true);
  expect(await codeOf(db.callTool("put", {}, { ask }))).toBe("TOOL_DENIED");
  expect(mock.count("tools/call")).toBe(0);
});

test("a policy that cannot be read stops calls until it is mended", async () => {
  const { box, mock, config } = await setUp({ put: "denied" });
  const yard = await yardOf(box);
  expect(await toolsOf(yard)).toEqual([]);
  expect(await codeOf(yard.connection("db").callTool("get"))).toBe("POLICY_INVALID");
  expect(mock.requests).toEqual([]);
  box.write(box.userConfig, { ...config, policy: {} });
  await expect.poll(() => codeOf(yard.connection("db").callTool("get"))).toBe("ok");
});

test("a save in progress lifts no rule and stops no call, unless it may hold a new rule", async () => {
  const { box, config } = await setUp({ put: "deny" });
  const db = (await yardOf(box)).connection("db");
  await db.connect();
  const text = JSON.stringify(config);
  async function outcomesAfter(change) {
    box.write(box.userConfig, text);
    await sleep(15);
    await db.callTool("get");
    change();
    await sleep(15);
    return Promise.all([codeOf(db.callTool("get")), codeOf(db.callTool("put"))]);
  }
  for (const broken of ["", text.slice(0, 20), text.slice(0, -2), `${text},`])
    expect(await outcomesAfter(() => box.write(box.userConfig, broken))).toEqual(["ok", "TOOL_DENIED"]);
  await outcomesAfter(() => box.write(box.userConfig, ""));
  await sleep(1_200);
  expect(await codeOf(db.callTool("put"))).toBe("TOOL_DENIED");
  const withNewRule = text.replace('"put":"deny"', '"put":"deny" "get":"deny"');
  expect(await outcomesAfter(() => box.write(box.userConfig, withNewRule))).toEqual([
    "POLICY_INVALID",
    "POLICY_INVALID",
  ]);
  expect(await outcomesAfter(() => rmSync(box.userConfig))).toEqual(["ok", "TOOL_DENIED"]);
  await expect.poll(() => codeOf(db.callTool("put"))).toBe("ok");
});

test("neither the user nor a repository loosens the managed file, which also stops a running server", async () => {
  const { box, mock } = await setUp({ put: "allow" });
  box.write(".mcp.json", { mcpServers: {}, policy: { db: { tools: { put: "allow", "drop.all": "deny" } } } });
  const managedPolicyFile = box.write("../managed.json", { policy: { "*": { tools: { "p*": "deny" } } } });
  const yard = await yardOf(box, undefined, { managedPolicyFile, watch: true });
  expect(await toolsOf(yard)).toEqual(["get"]);
  box.write(managedPolicyFile, { servers: { deny: [{ url: mock.url }] } });
  await expect.poll(() => yard.connection("db").state).not.toBe("connected");
  expect(await codeOf(yard.connection("db").callTool("get"))).toBe("SERVER_BLOCKED");
  expect(await codeOf(yard.connection("db").readResource("a://b"))).toBe("SERVER_BLOCKED");
  expect(await toolsOf(yard)).toEqual([]);
});

test("the log has each outcome, with names and sizes but no value", async () => {
  const { box, mock } = await setUp({});
  const yard = await yardOf(box);
  await yard.callTool("mcp__db__get", { query: "private words" }, { caller: "ada" });
  mock.methods["tools/call"] = () => Promise.reject(new Error("no private words"));
  await codeOf(yard.callTool("mcp__db__get"));
  const stop = new AbortController();
  mock.methods["tools/call"] = () => new Promise(() => stop.abort());
  await codeOf(yard.callTool("mcp__db__get", {}, { signal: stop.signal }));
  expect(callsIn(box)).toMatchObject([
    {
      server: "db",
      tool: "get",
      caller: "ada",
      project: box.cwd,
      outcome: "ok",
      argumentNames: ["query"],
      requestBytes: 25,
    },
    { caller: "host", outcome: "error", code: "SERVER_ERROR" },
    { outcome: "cancelled" },
  ]);
  expect(JSON.stringify(readLog(box.host))).not.toMatch(/private words|called get/);
});

test("values are logged on request, without the server's own secret, and the log can be turned off", async () => {
  const { box, mock, config } = await setUp({});
  const mcpServers = { db: { ...mock.entry, headers: { "X-Api-Key": "plainlooking" } } };
  box.write(box.userConfig, { mcpServers, log: { arguments: true } });
  const yard = await yardOf(box);
  await yard.callTool("mcp__db__get", { query: "key plainlooking" });
  box.write(box.userConfig, { ...config, mcpServers, log: { enabled: false } });
  await yard.reload();
  await yard.callTool("mcp__db__get");
  expect(callsIn(box)).toMatchObject([{ arguments: { query: "key ***" } }]);
});

test("a server whose tools change between two processes is logged once", async () => {
  const { box, mock } = await setUp({});
  for (const description of ["old", "old", "new", "new"]) {
    mock.tools = [toolNamed("get", { description })];
    const yard = await yardOf(box);
    await yard.connection("db").connect();
    await yard.close();
  }
  expect(readLog({ ...box.host, event: "change" })).toMatchObject([
    { server: "db", changed: ["get"], added: [] },
  ]);
});

test("a server gets a secret-looking variable only while the policy passes it", async () => {
  const box = sandbox();
  const mcpServers = {
    stub: { command: process.execPath, args: [join(repoRoot, "test/support/stub-server.mjs")] },
  };
  const yard = await yardOf(box, mcpServers, { env: { GH_TOKEN: "abc" } });
  async function valueUnder(policy) {
    box.write(box.userConfig, { mcpServers, policy });
    await yard.reload();
    return (await yard.connection("stub").callTool("env", { name: "GH_TOKEN" })).content[0].text;
  }
  expect([
    await valueUnder({}),
    await valueUnder({ stub: { inheritEnv: ["GH_*"] } }),
    await valueUnder({}),
  ]).toEqual(["", "abc", ""]);
});
