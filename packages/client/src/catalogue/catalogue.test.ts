import { sandbox } from "@mcpyard/testing";
import { connectClient } from "@mcpyard/testing/mcp-clients";
import { textOf } from "@mcpyard/testing/upstreams";
import { mockHttp, toolNamed, yardOf } from "@mcpyard/testing/yards";
import { describe, expect, test, vi } from "vitest";

async function setUp(tools?, entry = {}) {
  const mock = await mockHttp(tools);
  const yard = await yardOf(sandbox(), { s: { ...mock.entry, ...entry } });
  const connection = yard.connection("s");
  const known = () => connection.catalogue.tools?.map((tool) => tool.name);
  return { mock, yard, connection, known };
}

describe("pages", () => {
  test.each([
    ["three pages", { start: ["a", "2"], 2: ["b", "3"], 3: ["c"] }, ["a", "b", "c"], 3],
    ["the same cursor for ever", { start: ["a", "x"], x: ["a", "x"] }, ["a"], 2],
    ["an empty cursor, which is followed once", { start: ["a", ""], "": ["b", ""] }, ["a", "b"], 2],
    ["a cycle", { start: ["a", "x"], x: ["b", "y"], y: ["c", "x"] }, ["a", "b", "c"], 3],
    ["a null cursor", { start: ["a", null] }, ["a"], 1],
  ])("%s", async (_, pages, names, requests) => {
    const { mock, connection, known } = await setUp();
    mock.methods["tools/list"] = ({ cursor = "start" }) => ({
      tools: [toolNamed(pages[cursor][0])],
      nextCursor: pages[cursor][1],
    });
    await connection.connect();
    expect([known(), mock.count("tools/list")]).toEqual([names, requests]);
  });
});

describe("faulty tools", () => {
  test("each is repaired or left out with a reason, and the rest stay", async () => {
    const { mock, yard, known } = await setUp([
      toolNamed("good", { description: null }),
      { name: "union", inputSchema: { anyOf: [{ required: ["a"] }, { required: ["b"] }] } },
      toolNamed("dangling", {
        outputSchema: { type: "object", properties: { a: { $ref: "#/$defs/gone" } } },
      }),
      { name: "loose", inputSchema: { type: "object", properties: { any: true }, required: null } },
      { name: "array", inputSchema: { type: "array" } },
      { description: "nameless" },
      toolNamed("deep", { _meta: JSON.parse(`${'{"a":'.repeat(200)}1${"}".repeat(200)}`) }),
      toolNamed("dotted.name"),
      7,
    ]);
    const tools = await yard.listTools();
    expect(known()).toEqual(["good", "union", "dangling", "loose", "dotted.name"]);
    expect(yard.toolNotes("s").map(({ tool, action, reason }) => [tool, action, reason])).toEqual([
      ["union", "repaired", expect.stringContaining('"type"')],
      ["dangling", "repaired", expect.stringContaining("#/$defs/gone")],
      ["loose", "repaired", expect.any(String)],
      ["array", "excluded", expect.stringContaining("inputSchema.type")],
      ["", "excluded", "it has no name"],
      ["deep", "excluded", expect.stringContaining("100 levels")],
      ["dotted.name", "renamed", expect.stringContaining(tools[4].name)],
    ]);
    expect(textOf(await yard.callTool("mcp__s__dangling"))).toBe("called dangling");

    // The strictest client accepts what is left.
    mock.tools = yard.connection("s").catalogue.tools;
    const { client } = await connectClient("SDK 1.x", mock.url);
    expect((await client.listTools()).tools).toHaveLength(5);
  });

  test("an output schema with a format of its own stays, and nothing is printed about it", async () => {
    const outputSchema = { type: "object", properties: { size: { type: "integer", format: "uint32" } } };
    const warn = vi.spyOn(console, "warn");
    const { yard } = await setUp([toolNamed("stat", { outputSchema })]);
    expect([(await yard.listTools())[0].outputSchema, warn.mock.calls]).toEqual([outputSchema, []]);
  });

  test("the entry's globs hide tools and refuse calls to them", async () => {
    const tools = ["read_a", "read/b", "read_secret", "write"].map((name) => toolNamed(name));
    const { mock, connection, known } = await setUp(tools, {
      includeTools: ["read*"],
      excludeTools: ["*secret"],
    });
    for (const name of ["write", "read_secret"])
      await expect(connection.callTool(name)).rejects.toMatchObject({ code: "TOOL_UNAVAILABLE" });
    expect([known(), mock.count("tools/call")]).toEqual([["read_a", "read/b"], 0]);
  });
});

test("look-alike and overlong names reach the right server under their own names", async () => {
  const long = "t".repeat(69);
  const offered = {
    "a.b": ["t"],
    a_b: ["t"],
    x_: ["y"],
    x: ["_y"],
    ["s".repeat(72)]: [`${long}1`, `${long}2`],
  };
  const servers = {};
  for (const [server, tools] of Object.entries(offered)) {
    const mock = await mockHttp(tools.map((name) => toolNamed(name)));
    mock.methods["tools/call"] = ({ name }) => ({ content: [{ type: "text", text: `${server} ${name}` }] });
    servers[server] = mock.entry;
  }
  const yard = await yardOf(sandbox(), servers);
  const tools = await yard.listTools();
  expect(tools).toHaveLength(6);
  for (const { name, server, tool } of tools) {
    expect(name).toMatch(/^[\w-]{1,64}$/);
    expect(textOf(await yard.callTool(name))).toBe(`${server} ${tool}`);
  }
});

describe("refreshing", () => {
  test("it has published what it reports", async () => {
    const { mock, yard, connection } = await setUp([
      toolNamed("kept"),
      toolNamed("edited"),
      toolNamed("gone"),
    ]);
    await connection.connect();
    mock.tools = [toolNamed("kept"), toolNamed("edited", { description: "now" }), toolNamed("new")];
    expect(await connection.refresh()).toEqual({ added: ["new"], changed: ["edited"], removed: ["gone"] });
    expect([yard.findTool("mcp__s__new")?.tool, yard.findTool("mcp__s__gone")]).toEqual(["new", undefined]);
  });

  test("an error keeps the old list, and an empty list clears it", async () => {
    const { mock, connection, known } = await setUp();
    await connection.connect();
    for (const broken of [() => Promise.reject(new Error("boom")), () => ({})]) {
      mock.methods["tools/list"] = broken;
      await expect(connection.refresh()).rejects.toThrow();
      expect([known(), connection.state, connection.error]).toEqual([
        ["echo"],
        "connected",
        expect.any(Error),
      ]);
    }
    mock.methods["tools/list"] = () => ({ tools: [] });
    await connection.refresh();
    expect([known(), connection.error]).toEqual([[], undefined]);
  });

  test("an announcement during a listing causes another, and the older answer is dropped", async () => {
    const { mock, connection, known } = await setUp();
    await connection.connect();
    await expect.poll(() => mock.streams.size).toBe(1);
    const held = mock.holdListing();
    const slow = connection.refresh();
    const release = await held;
    mock.tools = [toolNamed("newer")];
    mock.announce();
    await expect.poll(known).toEqual(["newer"]);
    release([toolNamed("older")]);
    await slow;
    expect(known()).toEqual(["newer"]);
  });

  test("a flood of announcements makes few listings, and the last state wins", async () => {
    const { mock, connection, known } = await setUp();
    await connection.connect();
    await expect.poll(() => mock.streams.size).toBe(1);
    for (let index = 1; index <= 2_000; index++) {
      mock.tools = [toolNamed(`v${index}`)];
      mock.announce();
    }
    await expect.poll(known).toEqual(["v2000"]);
    expect(mock.count("tools/list")).toBeLessThan(20);
  });

  test("it never dials a server that is idle or disconnected", async () => {
    const { mock, connection } = await setUp();
    await expect(connection.refresh()).rejects.toMatchObject({ code: "NOT_CONNECTED" });
    await connection.disconnect();
    await expect(connection.refresh()).rejects.toMatchObject({ code: "NOT_CONNECTED" });
    expect(mock.requests).toEqual([]);
  });
});

test("a list of resources that never comes holds up neither tools nor calls", async () => {
  const { mock, yard } = await setUp();
  mock.capabilities.resources = {};
  mock.methods["resources/list"] = () => new Promise(() => {});
  expect(textOf(await yard.connection("s").callTool("echo"))).toBe("called echo");
  expect(await yard.listTools()).toHaveLength(1);
});
