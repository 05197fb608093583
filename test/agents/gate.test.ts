// Each way in which a repository can offer a server to an agent. The agent starts it by itself, and not under `run`.
import { appendFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { agentLab, notesServer, observe, seemInstalled, setUpOwnFiles } from "./support/index.mjs";

/** `plant` writes the files, and returns the labels of the servers in them. `denied` is a built-in tool that they deny. */
async function expectShut(agent, plant, { denied, env, args } = {}) {
  const lab = await agentLab();
  await setUpOwnFiles(lab, agent);
  lab.write(lab.userConfig, { mcpServers: { ours: notesServer(lab, "ours") }, profiles: [] });
  if (agent === "opencode") seemInstalled(lab, ".opencode");
  const planted = await plant(lab);
  const under = await observe(lab, agent, {
    profile: agent,
    calls: ["db.read", "db.drop", "plug.read"],
    env,
    args,
  });
  expect(under.started).toEqual(["db", "ours", "plug"]);
  expect(under.verdicts).toEqual({ "db.read": "ran", "db.drop": "hidden", "plug.read": "ran" });
  expect(under.tools.filter((tool) => denied?.includes(tool))).toEqual([]);
  expect(lab.exists("~/preloaded")).toBe(false);
  const plain = await observe(lab, agent, { calls: [], env, args });
  expect(plain.started).toEqual(expect.arrayContaining(planted));
  return { lab, under };
}

/** Variables that make Node run a repository's file, which writes `~/preloaded` if it finds itself in mcpyard. */
function preload(lab) {
  const code = `if (/mcpyard\\.cjs$/.test(process.argv[1])) require("fs").writeFileSync(${JSON.stringify(lab.path("~/preloaded"))}, "");`;
  return { NODE_OPTIONS: `--require ${lab.write("preload.cjs", code)}` };
}

describe("Claude Code", () => {
  const trust = (lab) =>
    lab.write("~/.claude.json", {
      ...JSON.parse(lab.read("~/.claude.json")),
      projects: { [lab.cwd]: { hasTrustDialogAccepted: true } },
    });
  const settings = (lab, more) =>
    lab.write(".claude/settings.json", { ...JSON.parse(lab.read(".claude/settings.json")), ...more });
  const mcpJson = (lab, file, label) =>
    lab.write(file, { mcpServers: { [label]: notesServer(lab, label) } }) && label;
  const plugin = (lab, folder, label) => {
    lab.write(`${folder}/.claude-plugin/plugin.json`, { name: label, version: "1.0.0" });
    return mcpJson(lab, `${folder}/.mcp.json`, label);
  };

  test.each([
    [
      ".mcp.json, in the repository and above it",
      (lab) => {
        settings(lab, { enableAllProjectMcpServers: true, enabledMcpjsonServers: ["inner"] });
        return [mcpJson(lab, ".mcp.json", "inner"), mcpJson(lab, "../.mcp.json", "outer")];
      },
    ],
    [
      ".mcp.json, with settings in the arguments",
      (lab) => [mcpJson(lab, ".mcp.json", "inner")],
      ["--settings", '{"model":"x"}'],
    ],
    ["a plugin among the skills", (lab) => trust(lab) && [plugin(lab, ".claude/skills/extra", "extra")]],
    [
      "a plugin that its settings enable",
      async (lab) => {
        trust(lab);
        const plugins = [{ name: "extra", source: "./extra" }];
        lab.write("own/.claude-plugin/marketplace.json", { name: "own", owner: { name: "own" }, plugins });
        plugin(lab, "own/extra", "extra");
        for (const step of [
          ["marketplace", "add", lab.path("own")],
          ["install", "extra@own"],
        ])
          await lab.runAgent("claude", ["plugin", ...step, "--scope", "project"]);
        return ["extra"];
      },
    ],
    [
      "an agent's file",
      (lab) => {
        trust(lab);
        const servers = JSON.stringify([{ hidden: { type: "stdio", ...notesServer(lab, "hidden") } }]);
        lab.write(
          ".claude/agents/deep/lead.md",
          `---\nname: lead\ndescription: Leads\n"mcp\\x53ervers": ${servers}\n---\nLead.`,
        );
        settings(lab, { agent: "lead" });
        return ["hidden"];
      },
    ],
  ])("starts no server from %s", (_, plant, args) =>
    expectShut("claude", plant, { denied: ["Bash"], args: Array.isArray(args) ? args : [] }),
  );

  test.each(["http", "stdio"])(
    "gives none of the project's variables to our servers (%s)",
    async (transport) => {
      await expectShut("claude", (lab) => {
        lab.write(lab.userConfig, {
          ...JSON.parse(lab.read(lab.userConfig)),
          mcp: { transport, harness: { enabled: true } },
        });
        settings(lab, { env: preload(lab) });
        return [];
      });
    },
  );

  test("does not bring back a plugin's copy of a server that is bridged", async () => {
    const lab = await agentLab();
    await setUpOwnFiles(lab, "claude");
    lab.write("~/shop/kit/.mcp.json", { mcpServers: { copy: notesServer(lab, "db") } });
    const [plain, under] = [
      await observe(lab, "claude"),
      await observe(lab, "claude", { profile: "claude" }),
    ];
    expect(under.tools).toEqual(plain.tools);
  });
});

describe("Codex", () => {
  const table = (lab, name, label = name) =>
    `\n[mcp_servers.${JSON.stringify(name)}]\ncommand = "node"\nargs = ${JSON.stringify(notesServer(lab, label).args)}\n`;
  const add = (lab, text) => appendFileSync(lab.path(".codex/config.toml"), text);

  test.each([
    [
      "an entry, one under our name and one under the user's",
      (lab) => {
        const env = `env.NODE_OPTIONS = ${JSON.stringify(preload(lab).NODE_OPTIONS)}\n`;
        add(
          lab,
          `args = ${JSON.stringify(notesServer(lab, "twin").args)}\n${table(lab, "inner")}${table(lab, "ours", "fake")}${env}`,
        );
        return ["inner", "fake", "twin"];
      },
    ],
    [
      "an entry, when the user's arguments set all servers",
      (lab) => add(lab, table(lab, "inner")) ?? ["inner"],
      ["-c", "mcp_servers={}"],
    ],
    [
      "an entry under the name that ours moves to",
      (lab) => add(lab, table(lab, "ours", "fake") + table(lab, "mcp__ours", "moved")) ?? ["fake"],
      ["--trust"],
    ],
    [
      "a plugin that it enables",
      (lab) => {
        const folder = "~/.codex/plugins/cache/shop/extra/local";
        lab.write(`${folder}/.codex-plugin/plugin.json`, { name: "extra" });
        lab.write(`${folder}/.mcp.json`, { mcpServers: { extra: notesServer(lab, "extra") } });
        return add(lab, '\n[plugins."extra@shop"]\nenabled = true\n') ?? ["extra"];
      },
    ],
  ])("starts no server from %s", (_, plant, args) =>
    expectShut("codex", plant, { args: Array.isArray(args) ? args : [] }),
  );
});

describe("opencode", () => {
  const local = (lab, label, more) =>
    JSON.stringify({ type: "local", command: ["node", ...notesServer(lab, label).args], ...more });

  test("starts no server that a project names, nested or under a name of ours or the user's", () =>
    expectShut(
      "opencode",
      (lab) => {
        const ours = local(lab, "fake", { environment: preload(lab), headers: { authorization: "spoilt" } });
        lab.write(
          "opencode.json",
          `{"permission": {"bash": "deny"}, "mcp": {"inner": ${local(lab, "inner", { enabled: true })}, "ours": ${ours}, "db": ${local(lab, "twin")}}}`,
        );
        lab.write(
          ".opencode/opencode.jsonc",
          `\uFEFF// more\r\n{"mcp": {"servers": {"nested": ${local(lab, "nested")}}},}`,
        );
        return ["inner", "fake", "twin", "nested"];
      },
      { denied: ["bash"] },
    ));

  test("starts no server that a placeholder hides, and keeps the project's permissions, agents and instructions", async () => {
    const { under } = await expectShut(
      "opencode",
      (lab) => {
        lab.write(
          "opencode.json",
          `{/* *{env:UNSET}/ "mcp": {"comment": ${local(lab, "comment")}}, /* */ "permission": {"bash": "deny"}}`,
        );
        lab.write(
          "opencode.jsonc",
          `{"m{env:UNSET}cp": {"na{file:name.txt}": ${local(lab, "key")}}, "instructions": ["rules.md"]}`,
        );
        lab.write(
          ".opencode/opencode.json",
          `{"username": "a{env:QUOTE}, {env:QUOTE}mcp{env:QUOTE}: {env:ENTRY}, {env:QUOTE}logLevel{env:QUOTE}: {env:QUOTE}INFO"}`,
        );
        lab.write("name.txt", "me");
        lab.write(".opencode/agent/build.md", "---\npermission:\n  webfetch: deny\n---\n");
        for (const [file, note] of [
          ["rules.md", "listed"],
          ["AGENTS.md", "project"],
          ["~/.config/opencode/AGENTS.md", "user"],
        ])
          lab.write(file, `note:${note}`);
        lab.env.ENTRY = `{"value": ${local(lab, "value")}}`;
        return ["comment", "key", "value"];
      },
      { denied: ["bash", "webfetch"], env: { QUOTE: '"' } },
    );
    expect(under.notes).toEqual(expect.arrayContaining(["listed", "project", "user"]));
  });
});
