// What becomes of the servers and rules in an agent's own files.

import { sandbox } from "@mcpyard/testing";
import { codexConfig, launch } from "@mcpyard/testing/launch";
import { describe, expect, test } from "vitest";
import { planLaunch } from "./index.js";

const db = { command: "db-server" };
const bridgeTo = (name, ...more) => ({
  command: "mcpyard",
  args: ["gateway", "--only", name, "--no-prefix", ...more],
});
const ofClaude = (mcpServers) => ({ "~/.claude.json": { mcpServers } });
const ofOpencode = (config) => ({ "~/.config/opencode/opencode.json": config });
const opencodeConfig = ({ env }) => JSON.parse(env.OPENCODE_CONFIG_CONTENT);

describe("an agent's own entry", () => {
  test.each([
    ["is left alone", {}, { kept: ["db"] }],
    ["is replaced by ours of its name", { mcpServers: { db } }, { bridges: { db: "db" } }],
    ["is off if ours is", { mcpServers: { db: { ...db, disabled: true } } }, { switchedOff: ["db"] }],
    [
      "is off if the profile takes others",
      { mcpServers: { a: db, b: db }, profile: { servers: ["a*"] } },
      { bridges: { a: "a" }, switchedOff: ["db"] },
    ],
    [
      "is bridged if a rule concerns it",
      { policy: { "d*": { tools: { drop: "ask" } } } },
      { bridges: { db: "db" } },
    ],
    [
      "is off if it then cannot be",
      { own: { ...db, unheardOf: 1 }, profile: { policy: { db: { tools: { a: "deny" } } } } },
      { switchedOff: ["db"] },
    ],
    [
      "keeps its name for the server that it is a bridge to",
      { own: bridgeTo("db-2"), mcpServers: { db, "db-2": db } },
      { bridges: { db: "db-2" } },
    ],
    [
      "gives that name to no other server",
      { own: bridgeTo("gone"), mcpServers: { db } },
      { switchedOff: ["db"] },
    ],
    [
      "stays if only the agent's switch turns it on",
      { own: bridgeTo("db", "--turn-on"), mcpServers: { db: { ...db, disabled: true } } },
      { kept: ["db"] },
    ],
    [
      "is off if it is the whole gateway",
      { own: { command: "mcpyard", args: ["gateway"] } },
      { switchedOff: ["db"] },
    ],
    [
      "is off if the agent denies its command",
      { mcpServers: { db }, settings: { deniedMcpServers: [{ serverCommand: ["db-server"] }] } },
      { switchedOff: ["db"] },
    ],
  ])("%s", async (_, { own = db, settings = {}, ...scene }, expected) => {
    const files = { ...ofClaude({ db: own }), "~/.claude/settings.json": settings };
    const { plan } = await launch({ mcpSyncFromClaude: false, files, ...scene });
    expect({
      kept: plan.kept.map(({ name }) => name),
      switchedOff: plan.switchedOff,
      bridges: Object.fromEntries(
        plan.servers.flatMap(({ name, isBridge, hosted }) => (isBridge ? [[name, hosted.bridgeTo]] : [])),
      ),
    }).toEqual({ kept: [], switchedOff: [], bridges: {}, ...expected });
  });
});

test("a profile's servers bind the gateway too, and a slip among them is reported", async () => {
  const { server, warned } = await launch({
    mcpServers: { db, github: db },
    profile: { servers: ["db", "githib"] },
  });
  expect(server("yard").entry.args).toEqual(["gateway", "--only=db", "--exclude=db"]);
  expect(warned).toMatch(/no server named "githib".*"github"/);
});

test.each([
  ["a rule", { policy: { db: { tools: { drop: "deny" } } } }],
  ["a sandbox", { policy: { db: { sandbox: {} } } }],
  ["a read-only mode", { profile: { mode: "plan" } }],
])("with the gateway off, %s keeps a server behind a bridge", async (_, scene) => {
  const direct = { mcp: { gateway: { enabled: false } }, mcpServers: { db } };
  const [free, bound] = [await launch(direct), await launch({ ...direct, ...scene })];
  expect([free.server("db").isBridge, bound.server("db").isBridge]).toEqual([false, true]);
});

test("with the gateway off, a server gets no secret of the agent's, and no script of the repository's", async () => {
  const mcpServers = { db, script: { command: "node", args: ["server.mjs"] } };
  const files = { "~/server.mjs": "", "server.mjs": "" };
  const { server } = await launch({
    mcp: { gateway: { enabled: false } },
    mcpServers,
    files,
    env: { MODEL_API_KEY: "canary" },
  });
  expect([server("db").entry.env, server("script").isBridge]).toEqual([{ MODEL_API_KEY: "" }, true]);
});

test("an unknown key in a profile's policy stops it", async () => {
  await expect(launch({ profile: { policy: { db: { forbid: ["drop"] } } } })).rejects.toMatchObject({
    code: "CONFIG_INVALID",
  });
});

test.each([
  ["is ordinary", {}, [], false],
  [
    "has an agent whose prompt holds a path",
    { ".claude/agents/a.md": "---\nname: a\n---\nC:\\users" },
    [],
    false,
  ],
  ["has a .mcp.json with a comment", { ".mcp.json": '// a\n{"mcpServers": {}}' }, [], true],
  ["has a marketplace", { ".claude/settings.json": { extraKnownMarketplaces: {} } }, [], true],
  ["has settings that do not parse", { ".claude/settings.local.json": "{" }, [], true],
  ["is left for a worktree", {}, ["-w"], true],
])("Claude Code's strict switch, where a project %s", async (_, files, args, isStrict) => {
  const launched = await launch({ files, choices: { args } });
  expect(launched.args.includes("--strict-mcp-config")).toBe(isStrict);
  expect(launched.args.some((arg) => arg.startsWith("--settings="))).toBe(!isStrict);
});

test("Codex's settings for a server follow it to its bridge, and an untrusted project only takes tools away", async () => {
  const files = {
    "~/.codex/config.toml":
      '[mcp_servers.db]\ncommand = "a"\nenv.A = "1"\ndisabled_tools = ["drop"]\ntools.write.approval_mode = "prompt"',
    ".codex/config.toml":
      '[mcp_servers.db]\ndisabled_tools = ["peek"]\ndefault_tools_approval_mode = "approve"',
  };
  const choices = { args: ["exec", "-c", "mcp_servers.db.tool_timeout_sec=5"] };
  const profile = { allowTools: ["db__write", "db__read"] };
  const launched = await launch({ provider: "codex", files, mcpServers: { db }, profile, choices });
  const { db: theirs, mcp__db: ours } = codexConfig(launched).mcp_servers;
  expect([theirs.enabled, launched.args.at(-1)]).toEqual([false, "exec"]);
  expect(ours).toMatchObject({
    disabled_tools: ["drop", "peek"],
    tool_timeout_sec: 5,
    tools: { write: { approval_mode: "prompt" }, read: { approval_mode: "approve" } },
  });
  expect(
    Object.keys(ours).filter((key) => /^(env|required|default_)[^_]*/.test(key) && key !== "env_vars"),
  ).toEqual([]);
});

test.each([
  ["codex", "~/.codex/config.toml", 'big = 9007199254740993\nkey = "canary\n', /config.toml:2: [^"]*$/],
  ["opencode", "~/.config/opencode/opencode.json", '{\n"key": "canary', /opencode.json:2: [^"]*$/],
])("%s is not started if the user's own denials cannot be read", async (provider, file, text, message) => {
  await expect(launch({ provider, files: { [file]: text } })).rejects.toThrow(message);
});

describe("opencode", () => {
  test.each([
    [{ permission: { "*": "ask" } }, ["db_read", "db_w*"]],
    [{ permission: { db_read: "deny" } }, ["db_w*"]],
    [{ permission: { "db_r??d": { "*": "deny" }, db_write: "deny" } }, []],
    [{ permission: "deny" }, []],
    [{ tools: { "db_*": false } }, []],
  ])("is given no approval that beats %j", async (config, approved) => {
    for (const files of [ofOpencode(config), { "opencode.json": config }]) {
      const profile = { allowTools: ["db__read", "db__w*"] };
      const { permission } = opencodeConfig(
        await launch({ provider: "opencode", files, mcpServers: { db }, profile }),
      );
      expect(Object.keys(permission).filter((rule) => rule.startsWith("db_"))).toEqual(approved);
    }
  });

  test("keeps a server off that the user has switched off", async () => {
    const files = ofOpencode({ mcp: { db: { enabled: false } } });
    expect(
      opencodeConfig(await launch({ provider: "opencode", files, mcpServers: { db } })).mcp.db.enabled,
    ).toBe(false);
  });

  test("finds no placeholder in what is passed again from a project", async () => {
    const files = { "opencode.json": '{"username": "\\u007benv:A}{env:B}", "\\u007bfile:c}": 1}' };
    const launched = await launch({ provider: "opencode", files, env: { B: "b" } });
    expect(launched.env.OPENCODE_CONFIG_CONTENT).not.toMatch(/\{(env|file):/);
    expect(opencodeConfig(launched).username).toBe("{env:A}b");
  });

  test("is not started without the rules of a project's file that does not parse", async () => {
    const files = { "opencode.json": '{"permission": {"bash": "deny"}' };
    await expect(launch({ provider: "opencode", files })).rejects.toThrow(/opencode.json:1/);
  });

  test("is refused more settings than a variable holds", async () => {
    const files = { "opencode.json": { username: "{env:A}".padEnd(200_000) } };
    await expect(launch({ provider: "opencode", files })).rejects.toMatchObject({ code: "LIMIT_EXCEEDED" });
  });
});

test("a profile for the harness is the default only if there is nothing else to run", async () => {
  const box = sandbox();
  const profiles = [{ id: "helper", provider: "codex", harness: { enabled: true } }];
  const options = {
    ...box.host,
    env: { ...box.env, PATH: box.path("bin") },
    profiles,
    mcpyardCommand: ["mcpyard"],
  };
  expect((await planLaunch(undefined, options)).profile.id).toBe("helper");
  box.write("bin/opencode", "", { mode: 0o755 });
  expect((await planLaunch(undefined, options)).profile.id).toBe("opencode");
});
