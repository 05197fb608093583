import { join } from "node:path";
import { isRunning, repoRoot } from "@mcpyard/testing";
import { codexConfig, launch } from "@mcpyard/testing/launch";
import { CLIENT_KINDS, connectClient } from "@mcpyard/testing/mcp-clients";
import { mockHttp, toolNamed } from "@mcpyard/testing/yards";
import { expect, onTestFinished, test } from "vitest";
import { hostServers } from "./hosting.js";
import { describeLaunch } from "./index.js";
import { invocationOf } from "./invocation.js";

const stub = { command: process.execPath, args: [join(repoRoot, "test/support/stub-server.mjs")] };

async function host(plan) {
  const hosted = await hostServers(plan);
  onTestFinished(hosted.close);
  const entry = (name) => hosted.plan.servers.find((server) => server.name === name).entry;
  const connect = (name, kind = "SDK 1.x") =>
    connectClient(kind, entry(name).url, { headers: entry(name).headers });
  const tools = async (name) =>
    (await (await connect(name)).client.listTools()).tools.map((tool) => tool.name);
  return { ...hosted, entry, connect, tools };
}

test.each(CLIENT_KINDS)(
  "%s reaches a server by its own names, with the profile's variables, until the end",
  async (kind) => {
    const { plan } = await launch({ mcpServers: { "..": stub }, profile: { env: { COLOUR: "green" } } });
    const { connect, close } = await host(plan);
    const { call } = await connect("..", kind);
    expect((await call("env", { name: "COLOUR" })).content[0].text).toBe("green");
    const pid = (await call("pid")).content[0].text;
    await close();
    expect(isRunning(pid)).toBe(false);
  },
);

test("a request without the token, or from a page, reaches no server", async () => {
  const mock = await mockHttp();
  const { entry } = await host((await launch({ mcpServers: { db: mock.entry } })).plan);
  const { url, headers } = entry("db");
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "echo" } });
  const statusWith = async (more) =>
    (await fetch(url, { method: "POST", body, headers: { "content-type": "application/json", ...more } }))
      .status;
  const refused = [
    {},
    { Authorization: `${headers.Authorization}x` },
    { ...headers, origin: "https://page.test" },
  ];
  expect(await Promise.all(refused.map(statusWith))).toEqual([401, 401, 403]);
  expect(mock.count("tools/call")).toBe(0);
});

test.each(["claude-code", "codex", "opencode"])(
  "the token is in none of %s's arguments, and goes to no proxy",
  async (provider) => {
    const env = { HTTPS_PROXY: "http://127.0.0.1:9", no_proxy: "corp.test" };
    const { plan, entry } = await host((await launch({ provider, env, mcpServers: { db: stub } })).plan);
    const token = plan.env.MCPYARD_BRIDGE_TOKEN ?? entry("db").headers.Authorization.replace("Bearer ", "");
    const invocation = invocationOf(plan);
    expect(JSON.stringify([invocation.args, describeLaunch(plan)])).not.toContain(token);
    expect([plan.env.NO_PROXY, plan.env.no_proxy]).toEqual(Array(2).fill("corp.test,127.0.0.1"));
    if (provider === "codex")
      expect(codexConfig(invocation).shell_environment_policy.set).toEqual({ MCPYARD_BRIDGE_TOKEN: "" });
  },
);

test.each([
  ["the settings ask for stdio", { mcp: { transport: "stdio" } }],
  ["the session outlives the launch", { choices: { args: ["--bg"] } }],
])("nothing is hosted if %s", async (_, scene) => {
  const { plan } = await launch({ mcpServers: { db: stub }, ...scene });
  expect((await host(plan)).entry("db").command).toBe("mcpyard");
});

test("the gateway serves no tool twice, and a server that is added later", async () => {
  const [db, late] = [await mockHttp(), await mockHttp()];
  const { plan, box } = await launch({ mcpServers: { db: db.entry } });
  const { tools } = await host(plan);
  const served = async () => (await tools("yard")).filter((name) => name.includes("__"));
  expect([await tools("db"), await served()]).toEqual([["echo"], []]);
  box.write(box.userConfig, { mcpServers: { db: db.entry, late: late.entry } });
  await expect.poll(served).toEqual(["late__echo"]);
});

test("a read-only mode, chosen for one turn too, leaves the tools that read and those that are named", async () => {
  const reads = toolNamed("read", { annotations: { readOnlyHint: true } });
  const db = await mockHttp([
    reads,
    ...["write", "named", "ruled", "patterned"].map((name) => toolNamed(name)),
  ]);
  const policy = { db: { tools: { ruled: "ask", "p*": "allow" } } };
  const profile = { allowTools: ["db", "db__named", "db__w*"], policy };
  const { plan } = await launch({ mcpServers: { db: db.entry }, profile });
  expect(await (await host(plan)).tools("db")).toHaveLength(5);
  const { tools, connect } = await host(await plan.withMode("plan"));
  expect(await tools("db")).toEqual(["read", "named", "ruled"]);
  await (await connect("db")).call("write").catch(() => {});
  expect(db.count("tools/call")).toBe(0);
  const configured = await (await connect("yard")).call("McpConfig", { action: "list" });
  expect(configured).toMatchObject({
    isError: true,
    content: [{ text: expect.stringContaining("@writes") }],
  });
});
