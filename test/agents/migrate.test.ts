import { expect, test, vi } from "vitest";
import {
  AGENTS,
  agentLab,
  HEADLESS,
  notesServer,
  OWN_VERDICTS,
  observe,
  prompts,
  setUpOwnFiles,
} from "./support/index.mjs";

const USER_FILES = {
  claude: "~/.claude.json",
  codex: "~/.codex/config.toml",
  opencode: "~/.config/opencode/opencode.json",
};

test.each(AGENTS)(
  "after migrate, %s offers the same tools and gives each call the same verdict",
  async (agent) => {
    const lab = await agentLab();
    await setUpOwnFiles(lab, agent);
    // All of them: an agent adds tools of its own for a bridge that claims more than its server has.
    const offered = () =>
      lab
        .modelRequests()
        .findLast(({ tools }) => tools.length > 0)
        .tools.sort();
    const plain = { ...(await observe(lab, agent)), tools: offered() };
    expect(plain.verdicts).toEqual(OWN_VERDICTS);
    const before = lab.read(USER_FILES[agent]);

    const migration = await lab.run(["migrate", "--yes"]);
    expect(migration, migration.stderr).toMatchObject({ code: 0 });
    expect(lab.read(USER_FILES[agent])).toContain("--no-prefix");
    const { verdicts } = await observe(lab, agent);
    expect({ tools: offered(), verdicts }).toEqual({ tools: plain.tools, verdicts: plain.verdicts });

    // The agent has run since, and may have rewritten the rest of its file.
    expect(await lab.run(["migrate", "--undo"])).toMatchObject({ code: 0 });
    const ownPart = (text) => (agent === "claude" ? JSON.stringify(JSON.parse(text).mcpServers) : text);
    expect(ownPart(lab.read(USER_FILES[agent]))).toBe(ownPart(before));
  },
);

test("Codex's first turn waits for a bridge that takes longer than its usual second", async () => {
  const lab = await agentLab();
  const { args } = notesServer(lab, "db");
  const pause = "data:text/javascript,await new Promise((go) => setTimeout(go, 1200))";
  const entry = `command = "node"\nargs = ${JSON.stringify(["--import", pause, ...args])}`;
  lab.write(USER_FILES.codex, `${lab.read(USER_FILES.codex)}\n[mcp_servers.db]\n${entry}\n`);
  await lab.run(["migrate", "--yes"]);
  expect((await observe(lab, "codex", { calls: ["db.read"] })).verdicts).toEqual({ "db.read": "ran" });
});

test("opencode adds $schema to its file and drops a byte-order mark, and an undo keeps just that", async () => {
  const lab = await agentLab();
  const settings = {
    ...JSON.parse(lab.read(USER_FILES.opencode)),
    mcp: { db: { type: "local", command: ["db"] } },
  };
  const text = `\ufeff${JSON.stringify(settings, null, "\t").replace(/\n\}$/, ", // mine\n}")}`.replaceAll(
    "\n",
    "\r\n",
  );
  const readConfig = () => lab.runAgent("opencode", ["debug", "config", "--pure"]);
  lab.write(USER_FILES.opencode, text);
  await readConfig();
  const direct = lab.read(USER_FILES.opencode);
  expect(direct).toMatch(/^\{\s+"\$schema"/);

  lab.write(USER_FILES.opencode, text);
  await lab.run(["migrate", "--yes"]);
  expect((await readConfig()).stdout).toContain("--no-prefix");
  await lab.run(["migrate", "--undo"]);
  expect(lab.read(USER_FILES.opencode)).toBe(direct);
});

test("a remote server with a literal token is shared by all three, and survives their own edits", async () => {
  const lab = await agentLab();
  const [url, token] = ["http://127.0.0.1:7312/mcp", "0123456789abcdef0123456789abcdef"];
  lab.write("skills/greet/SKILL.md", "---\nname: greet\ndescription: Greets\n---\nHello");
  const tokenFile = lab.write("~/token", token, { mode: 0o600 });
  const web = lab.start([
    ..."skills --skill-dir skills --transport http --listen 127.0.0.1:7312 --token-file".split(" "),
    tokenFile,
  ]);
  await vi.waitUntil(() => web.output.stderr.includes("7312"), 20_000);
  const headers = { Authorization: `Bearer ${token}` };
  const add = (agent, ...words) => lab.runAgent(agent, ["mcp", "add", ...words]);
  await add(
    "claude",
    "-s",
    "user",
    "-t",
    "http",
    "web",
    url,
    "-H",
    `Authorization: ${headers.Authorization}`,
  );
  lab.write(
    USER_FILES.codex,
    `${lab.read(USER_FILES.codex)}
[mcp_servers.web]
url = "${url}"
required = true
default_tools_approval_mode = "approve"

[mcp_servers.web.http_headers]
Authorization = "${headers.Authorization}"
`,
  );
  lab.write(USER_FILES.opencode, {
    ...JSON.parse(lab.read(USER_FILES.opencode)),
    mcp: { web: { type: "remote", url, headers } },
  });

  const [migration] = await Promise.all([
    lab.run(["migrate", "--yes"]),
    add("claude", "-s", "user", "late", "--", "sh", "-c", "exit"),
  ]);
  expect(migration.stdout.match(/equal "web"/g), migration.stdout).toHaveLength(2);
  await add("codex", "late", "--", "sh", "-c", "exit");
  for (const agent of AGENTS) {
    expect(lab.read(USER_FILES[agent])).not.toContain(token);
    const args = [...HEADLESS[agent], ...(agent === "claude" ? ["--allowedTools", "mcp__web"] : [])];
    const env = { CLAUDE_CODE_MCP_STARTUP_WAIT_MS: "60000" };
    const turn = await lab.runAgent(agent, args, { input: prompts.call(["list_skills"]), env });
    expect(turn.stdout, turn.stderr).toContain('"slug":"greet"');
  }

  expect(await lab.run(["migrate", "--undo"])).toMatchObject({ code: 0 });
  for (const agent of AGENTS) expect(lab.read(USER_FILES[agent])).toContain(token);
  for (const agent of ["claude", "codex"])
    expect((await lab.runAgent(agent, ["mcp", "get", "late"])).code).toBe(0);
});
