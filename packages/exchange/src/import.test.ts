import { mkdirSync, symlinkSync } from "node:fs";
import { sandbox } from "@mcpyard/testing";
import { loadServers } from "@mcpyard/trust";
import { expect, test } from "vitest";
import { exportToFiles, importServers } from "./index.js";

const one = (name, entry = { command: name }) => ({ mcpServers: { [name]: entry } });
const states = (host) =>
  loadServers(host)
    .statuses.filter(({ entry }) => entry.scope !== "claude")
    .map(({ entry, state }) => `${entry.name} ${entry.scope} ${state}`);
const results = ({ servers }) => servers.map(({ name, result }) => `${name} ${result}`);

test("a repository's servers are pending in project scope, whatever scope is asked for", async () => {
  const box = sandbox();
  box.write(".cursor/mcp.json", one("theirs"));
  box.write("~/.cursor/mcp.json", one("mine"));
  await importServers("cursor", { ...box.host, scope: "user" });
  expect(states(box.host)).toEqual(["theirs project pending", "mine user enabled"]);
});

test.each([
  ["named with from", (box) => ({ from: box.write("sub/x.toml", "[mcp_servers.a]\ncommand = 'a'") })],
  [
    "in another repository",
    (box) => {
      mkdirSync(box.path("~/other/.git"), { recursive: true });
      return { from: box.write("~/other/x.toml", "[mcp_servers.a]\ncommand = 'a'") };
    },
  ],
  [
    "that a variable points to",
    (box) => {
      box.write("tools/config.toml", "[mcp_servers.a]\ncommand = 'a'");
      return { env: { ...box.env, CODEX_HOME: box.path("tools") } };
    },
  ],
])("so are those of a repository's file %s", async (_, arrange) => {
  const box = sandbox();
  await importServers("codex", { ...box.host, scope: "user", ...arrange(box) });
  expect(states(box.host)).toEqual(["a project pending"]);
});

test("in the home folder, the user's file is not taken for a project's", async () => {
  const box = sandbox();
  mkdirSync(box.path("~/.git"));
  box.write("~/.cursor/mcp.json", one("mine"));
  const host = { ...box.host, cwd: box.home };
  await importServers("cursor", host);
  expect(states(host)).toEqual(["mine user enabled"]);
});

test("a repository cannot link to the user's file to have it copied in", async () => {
  const box = sandbox();
  symlinkSync(box.write("~/private.json", { mcp: { a: { command: ["a"] } } }), box.path("opencode.json"));
  expect((await importServers("opencode", box.host)).problems).toHaveLength(1);
  expect(box.exists(".mcp.json")).toBe(false);
});

test("a literal secret becomes a variable on its way into .mcp.json", async () => {
  const box = sandbox();
  box.write(".vscode/mcp.json", {
    servers: { db: { command: "a", env: { API_KEY: "marker-1", MODE: "x" } } },
  });
  const { servers } = await importServers("vscode", box.host);
  expect(JSON.parse(box.read(".mcp.json")).mcpServers.db.env).toEqual({
    API_KEY: "${DB_API_KEY}",
    MODE: "x",
  });
  expect(servers[0].losses).toMatchObject([{ path: "env.API_KEY" }]);
});

test("an entry of ours is replaced only by force, and a dry run writes nothing", async () => {
  const box = sandbox();
  const before = box.read(
    box.write(box.userConfig, { mcpServers: { a: { command: "ours" }, b: { command: "b" } } }),
  );
  box.write("~/.cursor/mcp.json", { mcpServers: { a: { command: "a" }, b: { command: "b" }, bad: {} } });
  expect(results(await importServers("cursor", box.host))).toEqual([
    "a skipped",
    "b unchanged",
    "bad skipped",
  ]);
  await importServers("cursor", { ...box.host, force: true, dryRun: true });
  expect(box.read(box.userConfig)).toBe(before);
  expect(results(await importServers("cursor", { ...box.host, force: true, names: ["a"] }))).toEqual([
    "a replaced",
  ]);
  expect(loadServers(box.host).approved[0].definition.command).toBe("a");
});

test.each([
  ["codex", "~/.codex/config.toml", () => "[mcp_servers.a]\ncommand = 'a'\nenabled = false"],
  ["gemini", "~/.gemini/settings.json", () => ({ ...one("a"), mcp: { excluded: ["a"] } })],
  [
    "opencode",
    "~/.config/opencode/opencode.jsonc",
    () => ({ mcp: { servers: { a: { command: ["a"], enabled: false } } } }),
  ],
  [
    "claude",
    "~/.claude.json",
    (box) => ({ ...one("a"), projects: { [box.cwd]: { disabledMcpServers: ["a"] } } }),
  ],
])("a server that is off in %s stays off", async (client, file, content) => {
  const box = sandbox();
  box.write(file, content(box));
  await importServers(client, box.host);
  expect(states(box.host)).toEqual(["a user disabled"]);
});

test("Claude Code's local servers become local ones", async () => {
  const box = sandbox();
  box.write("~/.claude.json", { projects: { [box.cwd]: one("a"), "/elsewhere": one("b") } });
  await importServers("claude", box.host);
  expect(states(box.host)).toEqual(["a local enabled"]);
});

test("a broken file is reported by line, unquoted, and the other is still read", async () => {
  const box = sandbox();
  box.write(".codex/config.toml", "[mcp_servers.a]\ntoken = marker-1\n");
  box.write("~/.codex/config.toml", "\ufeff[mcp_servers.b]\r\ncommand = 'b'\r\ntool_timeout_sec = 90\r\n");
  const result = await importServers("codex", box.host);
  expect(result.problems).toMatchObject([{ line: 2 }]);
  expect(JSON.stringify(result)).not.toContain("marker");
  expect(loadServers(box.host).approved[0].definition).toMatchObject({ command: "b", timeout: 90_000 });
});

test("our own gateway is not imported", async () => {
  const box = sandbox();
  await exportToFiles("cursor", [], { ...box.host, gateway: ["/usr/bin/node", "/opt/dist/mcpyard.cjs"] });
  expect(results(await importServers("cursor", box.host))).toEqual(["yard skipped"]);
});
