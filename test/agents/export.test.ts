import { join } from "node:path";
import { repoRoot } from "@mcpyard/testing";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { AGENTS, createLab, HEADLESS, prompts } from "./support/index.mjs";

const everything = join(repoRoot, "node_modules/@modelcontextprotocol/server-everything/dist/index.js");
const env = {
  PASSED_ON: "value-of-the-variable",
  WEB_TOKEN: "0123456789abcdef0123456789abcdef",
  // On a busy machine, Claude Code would start its turn without the slower servers.
  CLAUDE_CODE_MCP_STARTUP_WAIT_MS: "60000",
};
const NAMES = ["direct", "web", "yard"];

/** What lets each agent call the tools unasked. It is the user's choice, so an export leaves it out. */
const PERMISSIONS = {
  claude: ["--allowedTools", NAMES.map((name) => `mcp__${name}`).join(",")],
  codex: NAMES.flatMap((name) => [
    `-cmcp_servers.${name}.default_tools_approval_mode="approve"`,
    `-cmcp_servers.${name}.required=true`,
  ]),
  opencode: [],
};

let lab;
beforeAll(async () => {
  lab = await createLab();
  lab.write("skills/greet/SKILL.md", "---\nname: greet\ndescription: Greets\n---\nHello");
  const token = lab.write("~/token", env.WEB_TOKEN, { mode: 0o600 });
  const web = lab.start([
    ..."skills --skill-dir skills --transport http --listen 127.0.0.1:7311".split(" "),
    "--token-file",
    token,
  ]);
  await vi.waitUntil(() => web.output.stderr.includes("7311"), 20_000);
  const direct = {
    command: "node",
    args: ["index.js"],
    cwd: join(everything, ".."),
    env: { PASSED_ON: "${PASSED_ON}", LITERAL: 'a "quoted" \\ value' },
    timeout: 60_000,
  };
  lab.write(lab.userConfig, {
    mcpSyncFromClaude: false,
    mcpServers: {
      web: { url: "http://127.0.0.1:7311/mcp", headers: { Authorization: "Bearer ${WEB_TOKEN}" } },
    },
    projects: { [lab.cwd]: { mcpServers: { direct } } },
  });
});
afterAll(() => lab?.dispose());

test.each(AGENTS)("%s calls exported stdio and HTTP servers, and the exported gateway", async (agent) => {
  for (const flags of [[], ["--gateway"]])
    expect(await lab.run(["export", agent, "--write", ...flags], { env })).toMatchObject({ code: 0 });
  const own = agent === "opencode" ? "%_" : "mcp__%__";
  const tool = (server, name) => own.replace("%", server) + name;
  const getEnv = agent === "codex" ? "get_env" : "get-env";
  const input = prompts.call(
    [tool("direct", getEnv)],
    [tool("web", "list_skills")],
    [tool("yard", "web__list_skills")],
  );
  const [command, ...rest] = HEADLESS[agent];
  const { stdout, stderr, code } = await lab.runAgent(agent, [command, ...PERMISSIONS[agent], ...rest], {
    input,
    env,
  });
  expect(code, stderr).toBe(0);
  expect(stdout).toContain(env.PASSED_ON);
  expect(stdout).toMatch(/a \\+"quoted\\+" \\+ value/);
  expect(stdout.match(/"slug":"greet"/g), stdout).toHaveLength(2);
});

test("Codex and opencode take the exported OAuth settings", async () => {
  const app = {
    type: "http",
    url: "http://127.0.0.1:1/mcp",
    oauth: { clientId: "my-app", callbackPort: 8123 },
  };
  for (const agent of ["codex", "opencode"])
    await lab.run(["export", agent, "app", "--write", "--mcp-config", JSON.stringify({ app })]);
  const opencode = await lab.runAgent("opencode", ["debug", "config", "--pure"]);
  expect(JSON.parse(opencode.stdout).mcp.app.oauth).toEqual(app.oauth);
  // Codex writes every entry anew from what it has understood.
  expect(await lab.runAgent("codex", ["mcp", "add", "other", "--", "sh"])).toMatchObject({ code: 0 });
  expect(lab.read("~/.codex/config.toml")).toMatch(/client_id = "my-app"[^[]*callback_port = 8123/);
});
