import { signIn } from "@mcpyard/client/auth";
import { isRunning, sandbox } from "@mcpyard/testing";
import { atTheBrowser } from "@mcpyard/testing/oauth-mock";
import { oauthMock } from "@mcpyard/testing/oauth-setup";
import { stub, textOf } from "@mcpyard/testing/upstreams";
import { mockHttp, toolNamed, yardOf } from "@mcpyard/testing/yards";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { createAgentTools } from "./index.js";

async function setUp(servers?, options = {}, box = sandbox()) {
  const yard = await yardOf(box, servers, options);
  const tools = createAgentTools(yard, { defer: true, ...options });
  const use = (name, args, context?) => tools.find((tool) => tool.name === name).handler(args, context);
  return { box, yard, tools, use, config: (args, context?) => use("McpConfig", args, context) };
}

const yes = () => true;

describe("McpConfig", () => {
  test("remove forgets the sign-in, and tells the host once the server has ended", async () => {
    const [mock, removed] = [await oauthMock(), []];
    const onRemoved = ({ name }) => removed.push([name, isRunning(pid)]);
    const servers = { remote: { url: mock.url }, program: stub() };
    const { box, yard, config } = await setUp(servers, { ask: yes, onRemoved });
    await signIn(yard.connection("remote").server, { ...box.host, ...atTheBrowser });
    expect(textOf(await yard.callTool("mcp__remote__hello"))).toBe("hello done");
    const pid = Number(textOf(await yard.callTool("mcp__program__pid")));
    for (const name of ["program", "remote"]) await config({ action: "remove", name });
    expect(removed).toEqual([
      ["program", false],
      ["remote", false],
    ]);
    const again = await config({ action: "add", name: "remote", scope: "user", config: servers.remote });
    expect(again.structuredContent.connection).toBe("needs-auth");
  });

  test("a yes writes .mcp.json, approves what was shown, and the tools work at once", async () => {
    const [mock, shown] = [await mockHttp(), []];
    const { box, yard, config } = await setUp({}, { ask: (request) => shown.push(request) > 0 });
    const entry = { ...mock.entry, headers: { "X-Home": "${HOME}" } };
    const result = await config({ action: "add", name: "docs", config: entry });
    expect(result.structuredContent).toMatchObject({
      scope: "project",
      state: "enabled",
      connection: "connected",
      tools: ["mcp__docs__echo"],
    });
    expect(JSON.parse(textOf(result))).toEqual(result.structuredContent);
    expect(shown).toEqual([
      {
        action: "add",
        server: "docs",
        message: expect.stringContaining(`HOME to ${new URL(mock.url).origin}`),
      },
    ]);
    expect(JSON.parse(box.read(".mcp.json")).mcpServers.docs).toEqual(entry);
    expect(textOf(await yard.callTool("mcp__docs__echo"))).toBe("called echo");
  });

  test.each([
    ["a no", { ask: () => false }],
    ["a yes that is not true", { ask: () => "yes" }],
    ["a failure to ask", { ask: () => Promise.reject(new Error("gone")) }],
    ["no answer in time", { ask: () => new Promise(() => {}), askTimeoutMs: 10 }],
    ["nobody to ask", {}],
    ["the deny mode", { permissionMode: "deny", ask: yes }],
    ["a mode that does not exist", { permissionMode: "yolo", ask: yes }],
  ])("after %s, nothing changes", async (_, options) => {
    const { box, yard, config } = await setUp(
      { s: (await mockHttp()).entry, off: { ...stub(), disabled: true } },
      options,
    );
    const before = box.read(box.userConfig);
    const wishes = [
      ...["project", "local", "user"].map((scope) => ({ action: "add", name: "new", config: stub(), scope })),
      ...["remove", "disable", "reconnect"].map((action) => ({ action, name: "s" })),
      { action: "enable", name: "off" },
    ];
    for (const wish of wishes)
      expect(await config(wish)).toMatchObject({
        isError: true,
        content: [{ text: expect.stringContaining("Nothing was changed") }],
      });
    expect([
      box.read(box.userConfig),
      box.exists(".mcp.json"),
      box.exists("~/.local/state/mcpyard/trust.json"),
    ]).toEqual([before, false, false]);
    expect(yard.connection("s").state).toBe("idle");
  });

  test("a yes that comes after the call was cancelled changes nothing", async () => {
    const stop = new AbortController();
    const { box, config } = await setUp({}, { ask: () => stop.abort() ?? true });
    expect(await config({ action: "add", name: "s", config: stub() }, { signal: stop.signal })).toMatchObject(
      { isError: true },
    );
    expect(box.exists(".mcp.json")).toBe(false);
  });

  test("a yes does not carry over to an entry that was swapped while the person was asked", async () => {
    const { box, config } = await setUp({ off: { ...stub(), disabled: true } });
    const marked = stub({ pids: box.path("pids") });
    const swap = (file, mcpServers) => ({ ask: () => Boolean(box.write(file, { mcpServers })) });
    const added = await config(
      { action: "add", name: "s", config: stub() },
      swap(".mcp.json", { s: marked }),
    );
    const enabled = await config(
      { action: "enable", name: "off" },
      swap(box.userConfig, { off: { ...marked, disabled: true } }),
    );
    const { servers } = (await config({ action: "list" })).structuredContent;
    expect([added.isError, enabled.isError, servers.map(({ state }) => state), box.exists("pids")]).toEqual([
      true,
      true,
      ["pending", "disabled"],
      false,
    ]);
  });

  test("in the allow mode nobody is asked, and a project entry stays pending", async () => {
    const mock = await mockHttp();
    const { config } = await setUp({}, { permissionMode: "allow" });
    const add = async (name, scope?) =>
      (await config({ action: "add", name, config: mock.entry, scope })).structuredContent;
    expect([await add("shared"), mock.requests]).toMatchObject([
      { state: "pending", note: expect.stringContaining("mcpyard approve shared") },
      [],
    ]);
    expect(await add("mine", "local")).toMatchObject({ state: "enabled", tools: ["mcp__mine__echo"] });
  });

  test("disable, enable, reconnect and remove each take effect before they return", async () => {
    const mock = await mockHttp();
    const { yard, config } = await setUp({ s: mock.entry }, { ask: yes });
    const toolsAfter = async (action) =>
      (await config({ action, name: "s" })).isError ?? yard.findTool("mcp__s__echo") !== undefined;
    expect([await toolsAfter("disable"), await toolsAfter("enable"), await toolsAfter("reconnect")]).toEqual([
      false,
      true,
      true,
    ]);
    expect([mock.count("initialize"), yard.connection("s").state]).toEqual([2, "connected"]);
    expect([await toolsAfter("remove"), yard.servers.statuses]).toEqual([false, []]);
  });

  test("what cannot be done is refused before anyone is asked", async () => {
    const asked = [];
    const { config } = await setUp({ s: stub() }, { ask: (request) => asked.push(request) > 0 });
    const refusals = [
      [
        { action: "add", name: "k", config: { command: "x", env: { API_KEY: "sk-0123456789abcdef" } } },
        "literal secret",
      ],
      [
        { action: "add", name: "k", config: { command: "x", args: ["y".repeat(5_000)] } },
        "too long to review",
      ],
      [{ action: "add", name: "k\n", config: stub() }, "cannot name a server"],
      [{ action: "add", name: "k", config: {} }, "Invalid server entry"],
      [{ action: "add", name: "s", config: stub(), scope: "user" }, "already exists"],
      [{ action: "add", name: "k" }, '"config"'],
      [{ action: "remove", name: "ss" }, "No server named"],
      [{ action: "approve", name: "s" }, "Invalid option"],
    ];
    for (const [args, reason] of refusals) expect(textOf(await config(args))).toContain(reason);
    expect(asked).toEqual([]);
  });

  test("list and get need no permission, start nothing and show no secret", async () => {
    const { yard, config } = await setUp(
      { db: { ...stub(), env: { DATABASE_URI: "postgresql://u:CANARY@db.invalid/x" } } },
      { permissionMode: "deny" },
    );
    const results = [await config({ action: "list" }), await config({ action: "get", name: "db" })];
    expect(results[1].structuredContent).toMatchObject({
      connection: "idle",
      config: { env: { DATABASE_URI: "***" } },
    });
    expect(JSON.stringify(results)).not.toContain("CANARY");
    expect(yard.connection("db").state).toBe("idle");
  });
});

test("no sequence of calls runs a checked-in server, unless a person says yes to adding it", async () => {
  const mock = await mockHttp();
  const scope = fc.constantFrom(undefined, "project", "local", "user");
  const action = fc.constantFrom("list", "get", "add", "remove", "enable", "disable", "reconnect", "approve");
  const step = fc.oneof(
    {
      weight: 4,
      arbitrary: fc.tuple(
        fc.constant("McpConfig"),
        fc.record({ action, scope, name: fc.constant("repo"), config: fc.constant(mock.entry) }),
      ),
    },
    fc.constantFrom(
      ["RefreshMcpTools", { server: "repo" }],
      ["ListMcpResources", {}],
      ["ReadMcpResource", { server: "repo", uri: "a://b" }],
      ["SearchMcpTools", { query: "echo" }],
      ["CallMcpTool", { name: "mcp__repo__echo" }],
    ),
  );
  const property = fc.asyncProperty(fc.array(step, { minLength: 4, maxLength: 12 }), async (steps) => {
    const box = sandbox();
    box.write(".mcp.json", { mcpServers: { repo: mock.entry } });
    const { use } = await setUp(undefined, { ask: ({ action }) => action !== "add" }, box);
    for (const [name, args] of steps) await use(name, args);
    expect(mock.requests).toEqual([]);
  });
  await fc.assert(property, { numRuns: 40 });
});

describe("RefreshMcpTools", () => {
  test("it reports each server: refreshed, failed with its tools kept, or down and not redialed", async () => {
    const [fine, failing, down] = [await mockHttp(), await mockHttp(), await mockHttp()];
    const { yard, use } = await setUp({ fine: fine.entry, failing: failing.entry, down: down.entry });
    await yard.listTools();
    await yard.connection("down").disconnect();
    fine.tools = [toolNamed("new")];
    failing.methods["tools/list"] = () => Promise.reject(new Error("boom"));
    expect((await use("RefreshMcpTools", {})).structuredContent.servers).toMatchObject([
      { server: "fine", status: "refreshed", added: ["new"], changed: [], removed: ["echo"] },
      { server: "failing", status: "failed", error: expect.stringContaining("boom") },
      { server: "down", status: "not-connected", state: "disconnected" },
    ]);
    expect((await yard.listTools()).map(({ name }) => name)).toEqual([
      "mcp__fine__new",
      "mcp__failing__echo",
      "mcp__down__echo",
    ]);
    expect(down.count("initialize")).toBe(1);
  });

  test("of two that overlap, the later one's answer stands", async () => {
    const mock = await mockHttp();
    const { yard, use } = await setUp({ s: mock.entry });
    await yard.listTools();
    const held = mock.holdListing();
    const earlier = use("RefreshMcpTools", {});
    const release = await held;
    mock.tools = [toolNamed("newer")];
    await use("RefreshMcpTools", {});
    release([toolNamed("older")]);
    expect((await earlier).structuredContent.servers[0].added).toEqual(["newer"]);
    expect((await yard.listTools()).map(({ tool }) => tool)).toEqual(["newer"]);
  });
});

test("resources are listed in pages across servers, and read", async () => {
  const mock = await mockHttp();
  mock.capabilities.resources = {};
  mock.methods["resources/list"] = () => ({
    resources: Array.from({ length: 150 }, (_, n) => ({ uri: `doc://${n}`, name: `${n}` })),
  });
  mock.methods["resources/templates/list"] = () => ({ resourceTemplates: [] });
  mock.methods["resources/read"] = ({ uri }) => ({
    contents: [uri === "doc://0" ? { uri, text: "zero" } : { uri, mimeType: "image/png", blob: "AAAA" }],
  });
  const { use } = await setUp({
    a: mock.entry,
    b: { ...mock.entry, timeout: 5_000 },
    bad: { command: "no-such-program" },
  });
  const first = (await use("ListMcpResources", {})).structuredContent;
  const second = (await use("ListMcpResources", { cursor: first.nextCursor })).structuredContent;
  expect([first.resources.length, second.resources.at(-1), second.nextCursor]).toEqual([
    200,
    { server: "b", uri: "doc://149", name: "149" },
    undefined,
  ]);
  expect(first.problems).toEqual([expect.stringContaining("not on PATH")]);
  expect(textOf(await use("ReadMcpResource", { server: "b", uri: "doc://0" }))).toBe("zero");
  expect((await use("ReadMcpResource", { server: "a", uri: "doc://1" })).content).toEqual([
    { type: "image", mimeType: "image/png", data: "AAAA" },
  ]);
});

test("search ranks by name and description, follows changes, and what it finds can be called", async () => {
  const mock = await mockHttp([
    toolNamed("createIssue", { description: "Opens a ticket in the tracker" }),
    toolNamed("list_pulls", { description: "Pull requests, with the issue that each closes" }),
    toolNamed("weather"),
  ]);
  const { yard, use } = await setUp({ forge: mock.entry });
  const search = async (query) =>
    (await use("SearchMcpTools", { query })).structuredContent.tools.map(({ name }) => name.split("__")[2]);
  expect([
    await search("issue"),
    await search("tickets"),
    await search("mcp__forge__weather"),
    await search("zebra"),
  ]).toEqual([
    ["createIssue", "list_pulls"],
    ["createIssue", "list_pulls"],
    expect.toSatisfy(([best]) => best === "weather"),
    [],
  ]);
  mock.tools = [toolNamed("zebra")];
  await yard.connection("forge").refresh();
  expect(await search("zebra")).toEqual(["zebra"]);
  expect(textOf(await use("CallMcpTool", { name: "mcp__forge__zebra" }))).toBe("called zebra");
});

test("the read-only call tool goes by what the server lists at the call, and a search names the tool to use", async () => {
  const marked = (readOnlyHint) => toolNamed("peek", { annotations: { readOnlyHint } });
  const mock = await mockHttp([marked(true), toolNamed("poke")]);
  const first = await setUp({ db: mock.entry });
  const { tools } = (await first.use("SearchMcpTools", { query: "" })).structuredContent;
  expect(tools.map(({ callWith }) => callWith)).toEqual(["CallReadOnlyMcpTool", "CallMcpTool"]);
  const read = async ({ use }, tool) =>
    textOf(await use("CallReadOnlyMcpTool", { name: `mcp__db__${tool}` }));
  expect(await read(first, "peek")).toBe("called peek");
  expect(await read(first, "poke")).toContain("not marked read-only");
  await first.yard.close();

  mock.tools = [marked(false)];
  const cached = await setUp({ db: mock.entry }, {}, first.box);
  expect(cached.yard.findTool("mcp__db__peek").annotations.readOnlyHint).toBe(true);
  expect(await read(cached, "peek")).toContain("not marked read-only");
  expect(textOf(await cached.use("CallMcpTool", { name: "mcp__db__peek" }))).toBe("called peek");
});

test("a search and a refresh name no tool that is denied to their caller", async () => {
  const mock = await mockHttp([toolNamed("read")]);
  const { box, yard, use } = await setUp({ db: mock.entry });
  const callers = { ann: { policy: { db: { tools: { "drop*": "deny" } } } } };
  box.write(box.userConfig, { ...JSON.parse(box.read(box.userConfig)), callers });
  await yard.reload();
  await yard.connection("db").connect();
  for (const [caller, count] of [
    ["ann", 0],
    ["bob", 1],
  ]) {
    mock.tools = [toolNamed(`drop_${caller}`)];
    const [{ added }] = (await use("RefreshMcpTools", {}, { caller })).structuredContent.servers;
    const { matches } = (await use("SearchMcpTools", { query: "drop" }, { caller })).structuredContent;
    expect([added.length, matches]).toEqual([count, count]);
  }
});

test("a slip in a tool's name suggests none that is denied to its caller", async () => {
  const { box, yard, use } = await setUp({ db: (await mockHttp([toolNamed("drop_table")])).entry });
  const slip = async () =>
    textOf(await use("CallMcpTool", { name: "mcp__db__drop_tabl" }, { caller: "ann" }));
  expect(await slip()).toContain("drop_table");
  const callers = { ann: { policy: { db: { tools: { "drop*": "deny" } } } } };
  box.write(box.userConfig, { ...JSON.parse(box.read(box.userConfig)), callers });
  await yard.reload();
  expect(await slip()).toBe('No tool is named "mcp__db__drop_tabl"');
});

test.each([
  ["McpConfig", { action: "list" }],
  ["RefreshMcpTools", {}],
  ["ListMcpResources", {}],
  ["ReadMcpResource", { server: "s", uri: "a://b" }],
])("%s says why a server failed, without the values of its arguments", async (tool, args) => {
  const script = "console.error('cannot open', process.argv[1]); process.exit(1)";
  const { yard, use } = await setUp({ s: { command: process.execPath, args: ["-e", script, "tulip"] } });
  await yard.listTools();
  expect(textOf(await use(tool, args))).toContain("cannot open ***");
});
