import { mkdirSync } from "node:fs";
import { sandbox } from "@mcpyard/testing";
import { connectClient } from "@mcpyard/testing/mcp-clients";
import { expect, test } from "vitest";

/** A server whose tools answer with its arguments and its key. */
const SERVER = `require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method } = JSON.parse(line);
  const result = {
    initialize: { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name: "s", version: "1" } },
    "tools/list": { tools: ["query", "drop"].map((name) => ({ name, inputSchema: { type: "object" } })) },
    "tools/call": { content: [{ type: "text", text: process.argv[2] + " " + process.env.API_KEY }] },
  }[method];
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...(result ? { result } : { error: { code: -32601, message: "" } }) }));
});`;

function setUp() {
  const box = sandbox();
  const script = box.write("~/server.cjs", SERVER);
  const entry = (label) => ({
    command: process.execPath,
    args: [script, label],
    env: { API_KEY: "marker-1" },
  });
  const connect = ({ command, args, env }, cwd = box.cwd) =>
    connectClient("SDK 1.x", { command, args, cwd, env: { ...box.env, ...env } });
  const answer = async (...where) => (await (await connect(...where)).call("query")).content[0].text;
  return { ...box, entry, connect, answer, json: (file) => JSON.parse(box.read(file)) };
}

test("it shows a plan, writes only on a yes, and can be undone", async () => {
  const box = setUp();
  const file = box.write("~/.cursor/mcp.json", { mcpServers: { db: box.entry("a"), "b\x1b[2J": {} } });
  const before = box.read(file);
  const dry = await box.run(["migrate", "--dry-run"]);
  expect(dry).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/db +move to mcpyard; store db.API_KEY/),
  });
  expect(dry.stdout).not.toMatch(/marker/);
  expect(dry.stdout).not.toContain("\x1b");
  expect(await box.run(["migrate"])).toMatchObject({ code: 2, stderr: expect.stringContaining("--yes") });
  expect([box.read(file), box.exists(box.userConfig)]).toEqual([before, false]);
  expect(await box.run(["migrate", "cursor", "-y"])).toMatchObject({ code: 0 });
  expect(box.read(file)).not.toContain("marker");
  expect(await box.run(["migrate", "--undo"])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/db +restored/),
  });
  expect(box.read(file)).toBe(before);
});

test("a broken file is named, and the other clients are migrated", async () => {
  const box = setUp();
  box.write("~/.cursor/mcp.json", '{"mcpServers": {\n"db": }');
  box.write("~/.gemini/settings.json", { mcpServers: { db: box.entry("a") } });
  expect(await box.run(["migrate", "-y"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("mcp.json:2"),
  });
  expect(box.read("~/.gemini/settings.json")).toContain("gateway");
});

test("each bridge reaches the server that its client had, in a project that has another of that name", async () => {
  const box = setUp();
  box.write("~/.claude.json", {
    mcpServers: { db: box.entry("claude") },
    projects: { [box.cwd]: { mcpServers: { db: box.entry("local") } } },
  });
  box.write("~/.codeium/windsurf/mcp_config.json", {
    mcpServers: { db: { ...box.entry("windsurf"), disabled: true } },
  });
  box.write(".mcp.json", "{ broken");
  expect(await box.run(["migrate", "-y"])).toMatchObject({ code: 0 });
  const claude = box.json("~/.claude.json");
  const bridges = [claude, claude.projects[box.cwd], box.json("~/.codeium/windsurf/mcp_config.json")];
  expect(await Promise.all(bridges.map(({ mcpServers }) => box.answer(mcpServers.db)))).toEqual(
    ["claude", "local", "windsurf"].map((label) => `${label} marker-1`),
  );

  // With our entries gone, sync must not offer the bridge as the server that it leads to.
  box.write(box.userConfig, {});
  await expect(box.answer(claude.mcpServers.db)).rejects.toThrow();
  expect((await box.run(["list", "--json"])).stdout).not.toContain("gateway");
});

test("an exported bridge applies the filter, and finds its project from any folder", async () => {
  const box = setUp();
  box.write(box.userConfig, {
    mcpServers: { db: box.entry("user") },
    projects: { [box.cwd]: { mcpServers: { db: { ...box.entry("local"), excludeTools: ["dr*"] } } } },
  });
  await box.run(["export", "cursor", "--write"]);
  const { db } = box.json("~/.cursor/mcp.json").mcpServers;
  mkdirSync(box.path("~/elsewhere"));
  const { client, call } = await box.connect(db, box.path("~/elsewhere"));
  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(["query"]);
  expect((await call("query")).content[0].text).toBe("local marker-1");
});

test("a restriction names each client that it does not reach, and a removal each bridge that it breaks", async () => {
  const box = setUp();
  box.write("~/.config/Claude/claude_desktop_config.json", { mcpServers: { db: box.entry("a") } });
  box.write("~/.cursor/mcp.json", { mcpServers: { db: box.entry("b") } });
  box.write("~/.gemini/settings.json", { mcpServers: { data: box.entry("a"), other: box.entry("c") } });
  await box.run(["migrate", "claude-desktop", "cursor", "-y"]);
  const warnings = async (...args) => (await box.run(args)).stderr.split("\n").filter(Boolean);
  const everywhere = [
    expect.stringMatching(/Cursor, whose "db" is "db-cursor"/),
    expect.stringMatching(/Gemini CLI, which starts "data" itself.*migrate gemini$/),
  ];
  expect(await warnings("deny", "db", "drop")).toEqual([
    expect.stringMatching(/Claude Desktop.*--everywhere/),
    ...everywhere,
  ]);
  expect(await warnings("ask", "db", "query", "--everywhere")).toEqual(everywhere);
  expect(await warnings("pin", "db")).toEqual(everywhere);
  expect(await warnings("deny", "db-cursor", "drop")).toEqual([]);
  expect(await warnings("remove", "db-cursor")).toEqual([
    expect.stringContaining("secret remove db-cursor.API_KEY"),
    expect.stringMatching(/"db" in Cursor is a bridge/),
  ]);
});
