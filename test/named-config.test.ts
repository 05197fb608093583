// Were a broken --mcp-config passed over, its servers' calls would go to the user's own of those names.
import { openYard } from "@mcpyard/client";
import { planLaunch } from "@mcpyard/launcher";
import { createGateway } from "@mcpyard/server-gateway";
import { sandbox } from "@mcpyard/testing";
import { mockHttp, yardOf } from "@mcpyard/testing/yards";
import { loadServers } from "@mcpyard/trust";
import { expect, test } from "vitest";

async function setUp(text = '{"mcpServers": {"db": {"command": "staging"}}') {
  const [box, production] = [sandbox(), await mockHttp()];
  box.write(box.userConfig, { mcpServers: { db: production.entry } });
  const file = text === null ? box.path("staging.json") : box.write("staging.json", text);
  return { box, production, file };
}

test.each([
  "call db echo",
  "tools",
  "tools db",
  "resources",
  "read db a:b",
  "prompts",
  "list --check",
  "get db",
  "login db",
  "logout db",
  "remove db",
  "disable db",
  "reconnect db",
  "doctor",
  "export cursor",
  "gateway",
  "gateway --only db --no-prefix",
  "run claude --dry-run",
])("%s refuses it by name, and reaches no namesake", async (line) => {
  const { box, production, file } = await setUp();
  const { code, stdout, stderr } = await box.run([...line.split(" "), "--mcp-config", file]);
  expect([code, stdout + stderr, production.requests]).toEqual([
    1,
    expect.stringContaining("staging.json:1"),
    [],
  ]);
  expect(stdout).not.toContain(production.url);
});

test.each([
  ["malformed", undefined],
  ["missing", null],
  ["a list", "[1]"],
  ["one bare entry", '{"command": "x"}'],
])("no library uses what lies below one that is %s", async (_, text) => {
  const { box, production, file } = await setUp(text);
  const options = {
    ...box.host,
    mcpConfig: [JSON.stringify({ mcpServers: { db: production.entry } }), file],
  };
  expect(loadServers(options).approved).toEqual([]);
  for (const open of [openYard, createGateway, (given) => planLaunch("claude", given)])
    await expect(open(options)).rejects.toMatchObject({ code: "CONFIG_INVALID" });
});

test("one that breaks under a running yard gives its name to no other entry", async () => {
  const staging = await mockHttp();
  const { box, production, file } = await setUp({ mcpServers: { db: staging.entry } });
  const yard = await yardOf(box, undefined, { mcpConfig: [file] });
  await yard.callTool("mcp__db__echo");
  box.write(file, "{");
  await yard.reload();
  await yard.callTool("mcp__db__echo").catch(() => {});
  expect([staging.count("tools/call") > 0, production.requests]).toEqual([true, []]);
});
