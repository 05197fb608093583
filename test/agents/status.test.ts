// A server that is down or signed out is shown so by the agent itself.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { isRunning } from "@mcpyard/testing";
import { expect, onTestFinished, test } from "vitest";
import { agentLab, HEADLESS, notesServer, prompts } from "./support/index.mjs";

const ASKS_FOR_SIGN_IN = `require("http")
  .createServer((_, response) => response.writeHead(401, { "www-authenticate": "Bearer" }).end())
  .listen(0, "127.0.0.1", function () { console.log(this.address().port); })`;

async function labInTrouble() {
  const lab = await agentLab();
  const { output } = lab.startProgram("node", ["-e", ASKS_FOR_SIGN_IN]);
  await expect.poll(() => output.stdout).toMatch(/\n/);
  const mcpServers = {
    sound: notesServer(lab, "sound"),
    down: { command: "node", args: ["-e", "console.error('no database'); process.exit(3)"] },
    out: { type: "http", url: `http://127.0.0.1:${output.stdout.trim()}/mcp` },
  };
  lab.write(lab.userConfig, { mcpServers });
  return {
    lab,
    run: (agent, ...args) => lab.run(["run", agent, "--", ...args], { input: prompts.say("on") }),
  };
}

test("Claude Code's /mcp marks them, and gives the reason", async () => {
  const { lab } = await labInTrouble();
  lab.write("~/.claude.json", {
    hasCompletedOnboarding: true,
    customApiKeyResponses: { approved: [lab.env.ANTHROPIC_API_KEY] },
    projects: { [lab.cwd]: { hasTrustDialogAccepted: true } },
  });
  const tmux = (...args) =>
    execFileSync("/usr/bin/tmux", ["-S", join(lab.root, "tmux"), ...args], {
      cwd: lab.cwd,
      env: lab.env,
      encoding: "utf8",
    });
  const shows = (pattern) =>
    expect.poll(() => tmux("capture-pane", "-p"), { timeout: 60_000, interval: 200 }).toMatch(pattern);
  tmux(
    "new-session",
    "-d",
    "-x",
    "200",
    "-y",
    "50",
    ...lab.inside("mcpyard", ["run", "claude", "--", "/mcp"]).flat(),
  );
  const pid = tmux("display-message", "-p", "#{pane_pid}").trim();
  onTestFinished(async () => {
    tmux("kill-server");
    await expect.poll(() => isRunning(pid)).toBe(false);
  });
  for (const line of [/sound +6 tools/, /down +couldn't load tools/, /out +couldn't load tools/])
    await shows(line);
  tmux("send-keys", "Enter");
  await shows(/no database/);
});

test("Codex names them, and goes on", async () => {
  const { run } = await labInTrouble();
  const { stdout, stderr } = await run("codex", ...HEADLESS.codex);
  expect(stdout).toContain("heard: on");
  expect(stderr.match(/(?<=unavailable server_name=")\w+/g).sort()).toEqual(["down", "out"]);
});

test("opencode lists them as failed", async () => {
  const { run } = await labInTrouble();
  const { stdout } = await run("opencode", "mcp", "list");
  for (const line of [/sound .*connected/, /down .*failed/, /out .*failed/]) expect(stdout).toMatch(line);
});
