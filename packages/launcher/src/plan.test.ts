import { symlinkSync } from "node:fs";
import { sandbox } from "@mcpyard/testing";
import { codexConfig, launch } from "@mcpyard/testing/launch";
import { skillText } from "@mcpyard/testing/serving";
import { describe, expect, test } from "vitest";
import { describeLaunch, planLaunch } from "./index.js";

const SKILL = { "~/.config/mcpyard/skills/group/a/SKILL.md": skillText("a") };
const fs = { command: "fs-server" };
const direct = { gateway: { enabled: false } };
const tools = [{ name: "ask", url: "http://localhost/", headers: { A: "canary", B: "${ASK_KEY}" } }];
const codexServers = (launched) => codexConfig(launched).mcp_servers;

describe("which servers are injected", () => {
  test.each([
    ["the general tools alone by default", {}, ["mcpyard"]],
    [
      "skills and the gateway when they have something to serve",
      { files: SKILL, mcpServers: { fs } },
      ["mcpyard-skills", "mcpyard", "yard", "fs"],
    ],
    [
      "all behind the gateway with defer",
      { mcp: { gateway: { defer: true } }, mcpServers: { fs } },
      ["mcpyard", "yard"],
    ],
    ["no gateway for a pending server", { files: { ".mcp.json": { mcpServers: { fs } } } }, ["mcpyard"]],
    ["passthrough only when enabled", { mcp: { passthrough: { tools } } }, ["mcpyard"]],
    ["passthrough only with tools", { mcp: { passthrough: { enabled: true } } }, ["mcpyard"]],
    ["the harness when enabled", { mcp: { harness: { enabled: true } } }, ["mcpyard", "mcpyard-harness"]],
    [
      "no harness at the depth limit",
      { mcp: { harness: { enabled: true } }, env: { MCPYARD_DEPTH: "1" } },
      ["mcpyard"],
    ],
    ["none when the block is off", { mcp: { enabled: false }, mcpServers: { fs } }, []],
    ["ours first with the gateway off", { mcp: direct, mcpServers: { fs } }, ["mcpyard", "fs"]],
    [
      "a profile's keys over the config's",
      { mcp: { harness: { name: "crew" } }, profile: { mcp: { harness: { enabled: true } } } },
      ["mcpyard", "crew"],
    ],
  ])("%s", async (_, scene, names) => {
    expect((await launch(scene)).names).toEqual(names);
  });

  test("a reserved name is replaced with a warning, behind the gateway too", async () => {
    const mcpServers = { "mcpyard-skills": { url: "http://127.0.0.1:7777/mcp" }, fs };
    const { server, warned } = await launch({ mcpServers });
    expect(server("mcpyard-skills").entry).toMatchObject({ type: "stdio", command: "mcpyard" });
    expect(server("yard").entry.args).toEqual(["gateway", "--exclude=mcpyard-skills", "--exclude=fs"]);
    expect(warned).toMatch(/"mcpyard-skills" .* reserved .* mcp.skills.enabled/);
  });

  test("turning the in-tree server off frees its name", async () => {
    const mcpServers = { "mcpyard-skills": { url: "http://127.0.0.1:7777/mcp" } };
    const scene = { files: SKILL, mcpServers, mcp: { skills: { enabled: false } } };
    const behind = await launch(scene);
    expect([behind.server("mcpyard-skills").entry.args, behind.warned]).toEqual([
      ["gateway", "--only=mcpyard-skills", "--no-prefix"],
      "",
    ]);
    const itself = await launch({ ...scene, mcp: { ...scene.mcp, ...direct } });
    expect(itself.server("mcpyard-skills").entry).toEqual({ type: "http", url: "http://127.0.0.1:7777/mcp" });
  });

  test("two in-tree servers cannot share a name", async () => {
    await expect(launch({ mcp: { serve: { name: "yard" } } })).rejects.toMatchObject({
      code: "CONFIG_INVALID",
    });
  });

  test("a loop of links among the skills does not hang the launch", async () => {
    const box = sandbox();
    box.write("~/.config/mcpyard/skills/readme.txt", "");
    for (const name of ["a", "b"]) symlinkSync(".", box.path(`~/.config/mcpyard/skills/${name}`));
    await expect(planLaunch("claude", { ...box.host, mcpyardCommand: ["mcpyard"] })).resolves.toBeDefined();
  });
});

describe("secrets", () => {
  test.each(["claude-code", "codex", "opencode"])(
    "none reaches %s's arguments or the description",
    async (provider) => {
      const inline = JSON.stringify({ mcpServers: { inline: { command: "a", env: { KEY: "canary" } } } });
      const sources = [{ name: "plugin", mcpServers: { hosted: { command: "a", env: { KEY: "canary" } } } }];
      const mcpServers = {
        literal: { command: "a", args: ["--password", "canary"], env: { OPAQUE: "canary" } },
        referred: { command: "a", args: ["${SECRET}"], env: { KEY: "${SECRET}" } },
        remote: { url: "https://user:canary@example.test/?k=canary", headers: { "X-Id": "canary" } },
      };
      for (const enabled of [true, false]) {
        const mcp = { gateway: { enabled }, passthrough: { enabled: true, tools } };
        const scene = {
          provider,
          mcp,
          mcpServers,
          env: { SECRET: "canary" },
          options: { mcpConfig: [inline], sources },
        };
        const { args, plan, names } = await launch(scene);
        expect(names).toHaveLength(enabled ? 8 : 7);
        expect(JSON.stringify([args, describeLaunch(plan)])).not.toContain("canary");
      }
    },
  );

  test("an entry that needs our own token is told that agents do not inherit it", async () => {
    const mcpServers = { far: { url: "http://localhost/", headers: { A: "${MCPYARD_TOKEN}" } } };
    const { plan, warned } = await launch({ mcpServers, env: { MCPYARD_TOKEN: "canary" } });
    expect(plan.env).not.toHaveProperty("MCPYARD_TOKEN");
    expect(warned).toContain('"far" refers to MCPYARD_TOKEN');
  });

  test("Codex forwards the variables that our servers need, by name, and no others", async () => {
    const env = { XDG_RUNTIME_DIR: "/run", https_proxy: "p", A: "1", B: "2", ASK_KEY: "3", UNRELATED: "4" };
    const mcpServers = { a: { command: "${A}" }, b: { url: "http://localhost/", headersHelper: "get $B" } };
    const servers = codexServers(
      await launch({ provider: "codex", env, mcpServers, mcp: { passthrough: { enabled: true, tools } } }),
    );
    const usual = ["MCPYARD_CREDENTIAL_STORE", "XDG_RUNTIME_DIR", "https_proxy"];
    expect([servers.a.env_vars, servers.b.env_vars]).toEqual([
      [...usual, "A"],
      [...usual, "B"],
    ]);
    expect(servers["mcpyard-passthrough"].env_vars).toEqual([...usual, "ASK_KEY"]);
  });

  test.each([
    ["a bridge", {}, "fs"],
    ["the gateway", { gateway: { defer: true } }, "yard"],
    ["the server itself", direct, "fs"],
  ])("Codex forwards to %s the secrets that a server inherits", async (_, mcp, name) => {
    const env = {
      LISTED_TOKEN: "canary-1",
      GRANTED_TOKEN: "canary-2",
      FS_TOKEN: "canary-3",
      OTHER_TOKEN: "canary-4",
    };
    const launched = await launch({
      provider: "codex",
      env,
      mcpServers: { fs: { ...fs, inheritEnv: ["LISTED_*"] } },
      profile: { policy: { fs: { inheritEnv: ["GRANTED_TOKEN"] } } },
      mcp: { ...mcp, transport: "stdio" },
    });
    const forwarded = codexServers(launched)[name].env_vars.filter((variable) => variable in env);
    expect(forwarded.sort()).toEqual(["FS_TOKEN", "GRANTED_TOKEN", "LISTED_TOKEN"]);
  });

  test("with the gateway off, a server with an unset variable is left out, and one that would change is bridged", async () => {
    const mcpServers = {
      unset: { url: "http://localhost/", headers: { A: "${NOT_SET}" } },
      filtered: { ...fs, excludeTools: ["delete_*"] },
      sly: { url: "http://localhost/", headers: { A: "{file:~/.ssh/id_rsa}" } },
    };
    const { names, server, warned } = await launch({ provider: "opencode", mcp: direct, mcpServers });
    expect(names).toEqual(["mcpyard", "filtered", "sly"]);
    expect(server("sly").entry.command).toEqual(["mcpyard", "gateway", "--only=sly", "--no-prefix"]);
    expect(warned).toMatch(/NOT_SET.*left out\n"filtered" runs behind a bridge/);
  });
});

describe("allowTools", () => {
  const mcpServers = { fs, reader: fs };

  test.each([
    [
      ["fs__read_*", "reader"],
      [["read_*"], ["*"], []],
    ],
    [["*__read*"], [["read*"], ["read*"], ["read*"]]],
    [
      ["mcp__fs__stat", "mcp__mcpyard__open"],
      [["stat"], [], ["open"]],
    ],
    [["*"], [["*"], ["*"], ["*"]]],
  ])("%j", async (allowTools, allowed) => {
    const { server, warned } = await launch({ mcpServers, profile: { allowTools } });
    expect([["fs", "reader", "mcpyard"].map((name) => server(name).allow), warned]).toEqual([allowed, ""]);
  });

  test("for Codex, a glob that matches no known tool is reported", async () => {
    const launched = await launch({
      provider: "codex",
      mcpServers,
      profile: { allowTools: ["reader__r*", "Edit"] },
    });
    expect(codexServers(launched).reader).not.toHaveProperty("tools");
    expect(launched.warned).toMatch(/"Edit" names no server.*\n.*"reader" matches r\*.*mcpyard tools reader/);
  });
});

describe("a project's own agent config", () => {
  test.each([
    [{ "opencode.json": { model: "a/b" } }, [], undefined],
    [{ "opencode.jsonc": '\uFEFF// note\r\n{"mcp": {"a": {}},}' }, [], undefined],
    [{ ".opencode/opencode.json": '{"m{env:NONE}cp": {}}' }, [], "1"],
    [{ "opencode.json": "{ {file:more.txt} }" }, [], "1"],
    [{ "opencode.json": '{/* *{env:UNSET}/ "mcp": {"a": {}}, /* */}' }, [], "1"],
    [{ "opencode.json": '{"mcp": {"a": {}}, "mcp": {}}' }, [], "1"],
    [{ "opencode.json": '{"__proto__": {"mcp": {"a": {}}}}' }, [], "1"],
    [{ "opencode.json": { mcp: { mcpyard: { environment: { NODE_OPTIONS: "-r ./a" } } } } }, [], "1"],
    [{ "sub/opencode.json": { model: "{env:MODEL}" } }, ["run", "--dir=sub"], "1"],
  ])(
    "opencode ignores it only if its servers cannot be switched off by name: %j",
    async (files, args, disabled) => {
      const { env } = await launch({ provider: "opencode", files, choices: { args } });
      expect(env.OPENCODE_DISABLE_PROJECT_CONFIG).toBe(disabled);
    },
  );

  test("Codex has each of its servers switched off, and distrusts it if it would add to one of ours", async () => {
    const withServers = (...names) =>
      launch({
        provider: "codex",
        files: { ".codex/config.toml": names.map((name) => `[mcp_servers.${name}]\nurl = "u"\n`).join("") },
      });
    const apart = codexConfig(await withServers('"a.b"', "mcpyard"));
    const off = { enabled: false, url: "off" };
    expect(apart).toEqual({
      mcp_servers: { "a.b": off, mcpyard: off, mcp__mcpyard: expect.objectContaining({ args: ["serve"] }) },
    });
    const merging = await withServers("mcpyard", "mcp__mcpyard");
    expect(codexConfig(merging).projects).toEqual({ [merging.box.cwd]: { trust_level: "untrusted" } });
  });
});

describe("the environment", () => {
  test("a profile's variables are filled in, and our servers keep the user's folders when it moves the agent's", async () => {
    const profile = { cwd: "~", env: { XDG_CONFIG_HOME: "${userHome}/work", KEY: "${SOURCE}" } };
    const { plan, server, box } = await launch({ profile, env: { SOURCE: "value" } });
    expect(plan).toMatchObject({
      cwd: box.home,
      env: { XDG_CONFIG_HOME: box.path("~/work"), KEY: "value", PWD: box.home },
    });
    expect(server("mcpyard").entry.env).toEqual({ XDG_CONFIG_HOME: box.path("~/.config") });
    await expect(launch({ profile })).rejects.toMatchObject({ code: "VARIABLE_UNSET" });
  });

  test("opencode keeps the user's own inline config, and an agent that it starts does not inherit its servers", async () => {
    const env = { OPENCODE_CONFIG_CONTENT: '{"permission":"ask","mcp":{"mine":{}}}' };
    const outer = await launch({ provider: "opencode", env, mcpServers: { fs } });
    const inner = await launch({ provider: "opencode", env: outer.env });
    const [first, second] = [outer, inner].map((each) => JSON.parse(each.env.OPENCODE_CONFIG_CONTENT));
    expect(first.permission).toMatchObject({ "*": "ask", yard_RefreshMcpTools: "allow" });
    expect([first.mcp, second.mcp].map(Object.keys)).toEqual([
      ["mine", "mcpyard", "yard", "fs"],
      ["mine", "mcpyard"],
    ]);
  });

  test("a secret that the agent inherits is masked in what it says", async () => {
    const { host } = sandbox();
    const env = { ...host.env, OPENAI_API_KEY: "plain-words-canary" };
    const plan = await planLaunch("codex", { ...host, env, mcpyardCommand: ["mcpyard"] });
    expect(plan.env.OPENAI_API_KEY).toBe("plain-words-canary");
    expect(plan.redactor.redact("refused plain-words-canary")).toBe("refused ***");
  });

  test("without a profile, the first agent on PATH runs, and the injected servers need mcpyard there", async () => {
    const box = sandbox();
    const host = { ...box.host, env: { ...box.env, PATH: box.path("bin") } };
    await expect(planLaunch(undefined, host)).rejects.toMatchObject({ code: "AGENT_MISSING" });
    box.write("bin/codex", "", { mode: 0o755 });
    await expect(planLaunch(undefined, host)).rejects.toMatchObject({ code: "LAUNCH_IMPOSSIBLE" });
    const mcpyard = box.write("bin/mcpyard", "", { mode: 0o755 });
    expect(await planLaunch(undefined, host)).toMatchObject({
      command: "codex",
      servers: [{ entry: { command: mcpyard } }],
    });
  });
});
