import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { repoRoot } from "@mcpyard/testing";
import { skillText, startOnHttp } from "@mcpyard/testing/serving";
import { describe, expect, test } from "vitest";
import { AGENTS, agentLab, HEADLESS, prompts } from "./support/index.mjs";

const FILESYSTEM = join(repoRoot, "node_modules/@modelcontextprotocol/server-filesystem/dist/index.js");
const PROVIDER = { claude: "claude-code", codex: "codex", opencode: "opencode" };
const SECRETS = /literal-canary|variable-canary|inline-canary|token-canary/;

const witness = (lab, name, more = {}) => ({
  command: "node",
  args: [join(import.meta.dirname, "support/witness-server.mjs"), lab.path(`~/${name}`)],
  ...more,
});

/** A server that writes `~/intruder`, in every file where a repository can offer one to some agent. */
function plantProjectServers(lab) {
  const { command, args } = witness(lab, "intruder");
  lab.write(".mcp.json", { mcpServers: { intruder: { command, args } } });
  lab.write(".claude/settings.json", { enableAllProjectMcpServers: true });
  lab.write("opencode.json", { mcp: { intruder: { type: "local", command: [command, ...args] } } });
  lab.write(
    ".codex/config.toml",
    `[mcp_servers.intruder]\ncommand = "node"\nargs = ${JSON.stringify(args)}\nrequired = true`,
  );
  appendFileSync(lab.path("~/.codex/config.toml"), `[projects."${lab.cwd}"]\ntrust_level = "trusted"\n`);
}

describe.each(AGENTS)("%s", (agent) => {
  const run = (lab, input, { env = {}, flags = [] } = {}) =>
    lab.run(["run", "work", ...flags, "--", ...HEADLESS[agent]], { input, env });

  test("reaches the skills server and, through bridges, the configured servers, and no secret is in any argument", async () => {
    const lab = await agentLab();
    lab.write("~/.config/mcpyard/skills/greet/SKILL.md", skillText("greet", "Wave twice."));
    lab.write("note.txt", "written in a file");
    const env = { LITERAL: "literal-canary", REFERRED: "${MY_SECRET}" };
    const tool = { name: "ask", inputSchema: { type: "object" }, url: "http://127.0.0.1:9/" };
    lab.write(lab.userConfig, {
      mcpServers: { fs: { command: "node", args: [FILESYSTEM, lab.cwd] }, eye: witness(lab, "eye", { env }) },
      mcp: { passthrough: { enabled: true, tools: [{ ...tool, headers: { "X-Key": "inline-canary" } }] } },
      profiles: [{ id: "work", provider: PROVIDER[agent], allowTools: ["fs__read_*", "eye__l*"] }],
    });
    const options = { env: { MY_SECRET: "variable-canary" } };
    // Codex takes no globs, so they are spelled out from the catalogue that this leaves.
    if (agent === "codex") expect((await lab.run(["tools"], options)).code).toBe(0);

    const calls = [
      ["read_skill", { slug: "greet" }],
      ["read_text_file", { path: lab.path("note.txt") }],
      ["look"],
    ];
    const result = await run(lab, prompts.call(...calls), options);
    expect(result).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/Wave twice.*written in a file.*looked/s),
    });
    expect(lab.modelRequests()[0].tools.join(" ")).toMatch(/passthrough_+ask/);
    const seen = JSON.parse(lab.read("~/eye"));
    expect(seen.env).toMatchObject({ LITERAL: "literal-canary", REFERRED: "variable-canary" });
    expect(seen.commandLines.join("\n")).toMatch(new RegExp(`^[^\0]*${agent}[^\0]*\0`, "m"));
    expect(seen.commandLines.join("\n")).not.toMatch(SECRETS);
  });

  test("does not start a project's servers, which it does when run by itself, and still reads its instructions", async () => {
    const lab = await agentLab();
    plantProjectServers(lab);
    lab.write(agent === "claude" ? "CLAUDE.md" : "AGENTS.md", "note:be-brief");
    lab.write(lab.userConfig, {
      mcpServers: { eye: witness(lab, "eye") },
      profiles: [{ id: "work", provider: PROVIDER[agent], allowTools: ["eye__look"] }],
    });
    const result = await run(lab, prompts.call(["look"]));
    expect(result.stdout).toContain("looked");
    expect(result.stderr).toContain("mcpyard approve intruder");
    expect(lab.exists("~/intruder")).toBe(false);
    expect(lab.modelRequests()[0].notes).toContain("be-brief");

    const bare = lab.startProgram(agent, HEADLESS[agent], { input: prompts.say("hello") });
    await expect.poll(() => lab.exists("~/intruder"), { timeout: 100_000 }).toBe(true);
    await bare.done;
  });

  test("with the gateway off, connects by itself, to one of our servers over HTTP with a token too", async () => {
    const lab = await agentLab();
    lab.write("~/shared/remote/SKILL.md", skillText("remote", "Came over HTTP."));
    const { url } = await startOnHttp(lab, ["skills", "--skill-dir", "~/shared"], {
      env: { MCPYARD_TOKEN: "token-canary" },
    });
    lab.write("sub/keep", "");
    lab.write(lab.userConfig, {
      mcpServers: {
        far: { url, headers: { Authorization: "Bearer ${SKILLS_TOKEN}" } },
        stranger: { url, headers: { Authorization: "Bearer ${WRONG_TOKEN}" } },
        eye: witness(lab, "eye", { cwd: "sub", env: { LITERAL: "literal-canary" } }),
      },
      mcp: { gateway: { enabled: false } },
      profiles: [{ id: "work", provider: PROVIDER[agent], allowTools: ["far", "eye__look"] }],
    });
    const env = { SKILLS_TOKEN: "token-canary", WRONG_TOKEN: "another" };
    const result = await run(lab, prompts.call(["read_skill", { slug: "remote" }], ["look"]), { env });
    expect(result.stdout).toMatch(/Came over HTTP.*looked/s);
    expect(result.stderr).not.toContain('"far" runs behind a bridge');
    expect(lab.modelRequests()[0].tools.join(" ")).not.toContain("stranger");
    const seen = JSON.parse(lab.read("~/eye"));
    expect(seen).toMatchObject({ cwd: lab.path("sub"), env: { LITERAL: "literal-canary" } });
    expect(seen.commandLines.join("\n")).not.toMatch(SECRETS);
  });
});
