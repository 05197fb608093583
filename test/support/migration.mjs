// Other clients' files, and a home in which to migrate them.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { resolveServer } from "@mcpyard/config";
import { planMigration, undoMigration } from "@mcpyard/exchange";
import { loadServers } from "@mcpyard/trust";
import { expect } from "vitest";
import { sandbox } from "./index.mjs";

export const FILES = {
  claude: "~/.claude.json",
  "claude-desktop": "~/.config/Claude/claude_desktop_config.json",
  cursor: "~/.cursor/mcp.json",
  vscode: "~/.config/Code/User/mcp.json",
  codex: "~/.codex/config.toml",
  gemini: "~/.gemini/settings.json",
  opencode: "~/.config/opencode/opencode.json",
  windsurf: "~/.codeium/windsurf/mcp_config.json",
};
export const program = ["mcpyard"];

/** A client's file with one server, `db`, in the way that people write it. */
export function fileOf(client, token = "marker-1") {
  if (client === "codex")
    return `model = "x"\n\n# the database\n[mcp_servers.db]\ncommand = 'db' # here\n\n[mcp_servers.db.env]\n# API_KEY = "marker-old"\nAPI_KEY = "${token}"\n`;
  const key = { vscode: "servers", opencode: "mcp" }[client] ?? "mcpServers";
  const env = `{\n\t\t\t// "API_KEY": "marker-old",\n\t\t\t"API_KEY": "${token}",\n\t\t}`;
  const entry =
    client === "opencode" ? `"type": "local", "command": ["db"], "environment"` : `"command": "db", "env"`;
  return `{\n\t"size": 1.10,\n\t"${key}": {\n\t\t// the database\n\t\t"db": { ${entry}: ${env} },\n\t}\n}`;
}

export function setUp(files = {}) {
  const box = sandbox();
  for (const [client, content] of Object.entries(files)) box.write(FILES[client] ?? client, content);
  const plan = (options) => planMigration({ ...box.host, program, ...options });
  return {
    ...box,
    plan,
    /** Gives a line for each server. */
    async migrate(options) {
      const { plans, problems } = await plan(options);
      expect(problems).toEqual([]);
      for (const one of plans) expect(await one.apply()).toEqual({ problems: [] });
      return plans.flatMap(({ client, servers }) =>
        servers.map(({ name, action, ownName = "" }) => `${client} ${name} ${action} ${ownName}`.trim()),
      );
    },
    undo: async (options) => expect((await undoMigration({ ...box.host, ...options })).problems).toEqual([]),
    json: (client) => JSON.parse(box.read(FILES[client])),
    states: (cwd = box.cwd) =>
      loadServers({ ...box.host, cwd }).statuses.map(
        ({ entry, state }) => `${entry.name} ${entry.scope} ${state}`,
      ),
    async resolved(name, options) {
      const host = { ...box.host, ...options };
      return resolveServer(
        loadServers(host).approved.find((server) => server.name === name),
        host,
      );
    },
    /** The files that hold a planted secret. */
    leaks: () =>
      readdirSync(box.root, { recursive: true })
        .filter((file) => statSync(join(box.root, file)).isFile() && !file.endsWith("credentials.json"))
        .filter((file) => readFileSync(join(box.root, file), "utf8").includes("marker")),
  };
}
export const servers = (mcpServers, more) => ({ mcpServers, ...more });
