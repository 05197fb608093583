import { bridgeArguments } from "@mcpyard/config/clients";
import { sandbox } from "@mcpyard/testing";
import { tinyServer } from "@mcpyard/testing/tiny-server";
import { expect, test } from "vitest";
import { diagnose } from "./index.js";

const gateway = (...args) => ({ command: "mcpyard", args: ["gateway", ...args] });
const bridge = { command: "mcpyard", args: bridgeArguments("db", ["user"]) };

function setUp(more, config) {
  const box = sandbox();
  const db = tinyServer(box, "db", { tools: [{ name: "query" }, { name: "drop.table" }] });
  box.write(box.userConfig, { mcpServers: { db: { ...db, ...more } }, ...config }, { mode: 0o600 });
  const findings = async (kinds, options) =>
    (await diagnose({ ...box.host, ...options })).findings.filter(({ kind }) => kinds.includes(kind));
  return { box, db, findings };
}

test.each([
  ["a bridge", () => ({ db: bridge }), []],
  ["a gateway", () => ({ yard: gateway() }), []],
  [
    "a bridge, and a gateway that leaves it out",
    () => ({ db: bridge, yard: gateway("--exclude", "db") }),
    [],
  ],
  ["a bridge and a gateway", () => ({ db: bridge, yard: gateway() }), ["offered-twice warning db"]],
  ["a copy that is off", (db) => ({ db: { ...db, disabled: true }, yard: gateway() }), []],
  [
    "a copy under another name",
    (db) => ({ old: db, yard: gateway() }),
    ["offered-twice warning db", "goes-around warning db"],
  ],
  ["a newcomer", () => ({ db: bridge, added: { command: "x" } }), ["goes-around warning added"]],
  ["only its own", () => ({ added: { command: "x" } }), ["goes-around info added"]],
])("a client with %s", async (_, servers, expected) => {
  const { box, db, findings } = setUp();
  box.write("~/.cursor/mcp.json", { mcpServers: servers(db) });
  const found = await findings(["offered-twice", "goes-around"]);
  expect(found.map(({ kind, severity, server }) => `${kind} ${severity} ${server}`)).toEqual(expected);
});

test("a copy that evades the user's rules is a warning, and so is one server under two names", async () => {
  const { box, db, findings } = setUp({}, { policy: { db: { tools: { query: "deny" } } } });
  box.write("~/.claude.json", { mcpServers: { again: db } });
  box.write("~/.cursor/mcp.json", { mcpServers: { db } });
  expect(await findings(["offered-twice", "goes-around"])).toMatchObject([
    { kind: "offered-twice", server: "again" },
    { kind: "goes-around", severity: "warning", source: box.path("~/.cursor/mcp.json") },
  ]);
});

test("a rule or filter that names a tool which is gone, but not one that names a denied or hidden tool", async () => {
  const policy = {
    db: { tools: { query: "deny", querry: "ask", "x*": "deny", "@writes": "ask" } },
    "*": { tools: { other: "deny" } },
  };
  const { box, findings } = setUp({ excludeTools: ["drop.table", "gone"] }, { policy });
  box.write("~/.claude/settings.json", {
    permissions: { deny: ["mcp__db__drop_table", "mcp__db__erase", "mcp__db"] },
  });
  expect(await findings(["stale-rule"])).toMatchObject([
    { message: expect.stringContaining('"erase"'), source: box.path("~/.claude/settings.json") },
    { message: expect.stringContaining('"querry"'), fix: expect.stringContaining('Did you mean "query"') },
    { message: expect.stringContaining('"gone"') },
  ]);
});

test("a server that fails is told what was withheld from it, by name only", async () => {
  const { box, findings } = setUp({ command: "false", args: [] });
  const found = await findings(["start-failed"], { env: { ...box.env, SHOP_TOKEN: "CANARY" } });
  expect(found[0].fix).toMatch(/SHOP_TOKEN.*inheritEnv/);
  expect(JSON.stringify(found)).not.toContain("CANARY");
});
