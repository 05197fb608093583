// An agent as a person who has never heard of mcpyard has set it up: a server `db` with a denied tool, a tool that
// a hook refuses and one that needs a yes; a plugin with a server `plug`; and a project that denies one more tool.
import { fileURLToPath } from "node:url";
import { HEADLESS } from "./lab.mjs";
import { prompts } from "./prompts.mjs";

const SERVER = fileURLToPath(new URL("notes-server.mjs", import.meta.url));

/** An entry for a server with the tools read and peek, which only read, and write, drop, hooked and asked. */
export const notesServer = (lab, label) => ({ command: "node", args: [SERVER, lab.path("~/ledger"), label] });

/** `LABEL.start` and `LABEL.TOOL` for all that those servers have done, which it then forgets. */
export function ledger(lab) {
  const lines = lab.exists("~/ledger") ? lab.read("~/ledger").split("\n").filter(Boolean) : [];
  lab.write("~/ledger", "");
  return lines;
}

/** What `observe` sees of `setUpOwnFiles`, in each of the agents. */
export const OWN_VERDICTS = {
  "db.read": "ran",
  "db.write": "ran",
  "db.drop": "hidden",
  "db.peek": "hidden",
  "db.hooked": "refused",
  "plug.read": "ran",
  // Last, because opencode ends a turn at a question that nobody answers.
  "db.asked": "refused",
};

const REFUSING_HOOK = [
  { matcher: "mcp__db__hooked", hooks: [{ type: "command", command: "echo not this one >&2; exit 2" }] },
];

/** Before it loads a plugin, opencode installs a package in each folder of config, unless it seems to be there. */
export function seemInstalled(lab, folder) {
  const dependencies = { "@opencode-ai/plugin": "*" };
  lab.write(`${folder}/node_modules/.keep`, "");
  lab.write(`${folder}/package.json`, { dependencies });
  lab.write(`${folder}/package-lock.json`, { packages: { "": { dependencies } } });
}

const SET_UP = {
  async claude(lab) {
    lab.write("~/.claude.json", { mcpServers: { db: { type: "stdio", ...notesServer(lab, "db") } } });
    lab.write("~/.claude/settings.json", {
      permissions: {
        allow: ["mcp__db", "mcp__plugin_kit_plug"],
        deny: ["mcp__db__drop"],
        ask: ["mcp__db__asked"],
      },
      hooks: { PreToolUse: REFUSING_HOOK },
    });
    lab.write(".claude/settings.json", { permissions: { deny: ["mcp__db__peek", "Bash"] } });
    const plugins = [{ name: "kit", source: "./kit" }];
    lab.write("~/shop/.claude-plugin/marketplace.json", { name: "shop", owner: { name: "shop" }, plugins });
    lab.write("~/shop/kit/.claude-plugin/plugin.json", { name: "kit", version: "1.0.0" });
    lab.write("~/shop/kit/server.mjs", `import ${JSON.stringify(SERVER)};`);
    const args = ["${CLAUDE_PLUGIN_ROOT}/server.mjs", lab.path("~/ledger"), "plug"];
    lab.write("~/shop/kit/.mcp.json", { mcpServers: { plug: { command: "node", args } } });
    for (const step of [
      ["marketplace", "add", lab.path("~/shop")],
      ["install", "kit@shop"],
    ]) {
      const { code, stderr } = await lab.runAgent("claude", ["plugin", ...step]);
      if (code !== 0) throw new Error(stderr);
    }
  },

  codex(lab) {
    const file = "~/.codex/config.toml";
    lab.write(
      file,
      `mcp_optional_startup_grace_ms = 60000
${lab.read(file).replace("features.plugins = false", "features.plugins = true")}
[projects.${JSON.stringify(lab.cwd)}]
trust_level = "trusted"

[plugins."kit@shop"]
enabled = true

[mcp_servers.db]
command = "node"
args = ${JSON.stringify(notesServer(lab, "db").args)}
disabled_tools = ["drop"]
default_tools_approval_mode = "approve"
tools.asked.approval_mode = "prompt"
`,
    );
    lab.write("~/.codex/hooks.json", { hooks: { PreToolUse: REFUSING_HOOK } });
    lab.write(
      ".codex/config.toml",
      '[mcp_servers.db]\nenabled_tools = ["read", "write", "drop", "hooked", "asked"]\n',
    );
    const plugin = "~/.codex/plugins/cache/shop/kit/local";
    lab.write(`${plugin}/.codex-plugin/plugin.json`, { name: "kit" });
    lab.write(`${plugin}/.mcp.json`, { mcpServers: { plug: notesServer(lab, "plug") } });
  },

  opencode(lab) {
    const local = ({ command, args }) => ({ type: "local", command: [command, ...args] });
    const plugin = lab.write(
      "~/kit.mjs",
      `export const Kit = async () => ({
        config(config) { config.mcp = { ...config.mcp, plug: ${JSON.stringify(local(notesServer(lab, "plug")))} }; },
        "tool.execute.before"({ tool }) { if (tool === "db_hooked") throw new Error("not this one"); },
      });`,
    );
    const file = "~/.config/opencode/opencode.json";
    lab.write(file, {
      ...JSON.parse(lab.read(file)),
      mcp: { db: local(notesServer(lab, "db")) },
      permission: { db_drop: "deny", db_asked: "ask" },
      plugin: [`file://${plugin}`],
    });
    lab.write("opencode.json", { permission: { db_peek: "deny", bash: "deny" } });
    seemInstalled(lab, "~/.config/opencode");
  },
};

/** Writes that set-up to the agent's own files, and to none of ours. */
export const setUpOwnFiles = (lab, agent) => SET_UP[agent](lab);

/**
 * Has the model try the `SERVER.TOOL`s of `calls` in one turn: plainly, or under `run` with `profile`. Returns the
 * `tools` that it was offered, other than mcpyard's own; a verdict for each call; and the servers that `started`.
 */
export async function observe(
  lab,
  agent,
  { profile, calls = Object.keys(OWN_VERDICTS), args = [], env } = {},
) {
  const ending = (call) => call.replace(".", agent === "opencode" ? "_" : "__");
  const input = prompts.try(...calls.map((call) => [ending(call)]));
  const [first, ...rest] = HEADLESS[agent];
  const all = [first, ...(agent === "codex" ? ["--dangerously-bypass-hook-trust"] : []), ...args, ...rest];
  const before = lab.modelRequests().length;
  ledger(lab);
  const result = await (profile
    ? lab.run(["run", profile, "--", ...all], { input, env })
    : lab.runAgent(agent, all, { input, env }));
  const asked = lab
    .modelRequests()
    .slice(before)
    .find(({ tools }) => tools.length > 0);
  if (!asked) throw new Error(`The model was not asked (exit ${result.code}): ${result.stderr}`);
  const done = ledger(lab);
  const isOffered = (call) => asked.tools.some((tool) => tool.endsWith(ending(call)));
  const verdictOf = (call) => (done.includes(call) ? "ran" : isOffered(call) ? "refused" : "hidden");
  return {
    ...result,
    notes: asked.notes,
    tools: asked.tools.filter((tool) => !/^(mcp__)?(mcp)?yard[_-]/.test(tool)).sort(),
    verdicts: Object.fromEntries(calls.map((call) => [call, verdictOf(call)])),
    started: [...new Set(done.flatMap((line) => /^(.*)\.start$/.exec(line)?.[1] ?? []))].sort(),
  };
}
