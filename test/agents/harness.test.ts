import { join } from "node:path";
import { cliPath, isRunning } from "@mcpyard/testing";
import { connectClient } from "@mcpyard/testing/mcp-clients";
import { describe, expect, test } from "vitest";
import { AGENTS, agentLab, HEADLESS, prompts } from "./support/index.mjs";

const harness = { enabled: true };
const PROFILES = {
  claude: { provider: "claude-code", model: "claude-sonnet-4-6", effort: "low", mode: "acceptEdits" },
  codex: { provider: "codex", model: "other-model", effort: "low", mode: "workspace-write" },
  opencode: { provider: "opencode", model: "mock/other-model", mode: "plan" },
};

/** Calls tools of a harness that runs in the lab, from another folder than its agents. */
async function openHarness(lab, agent, config, more) {
  lab.write(lab.userConfig, {
    ...config,
    profiles: [{ id: agent, ...PROFILES[agent], cwd: lab.cwd, harness, ...more }],
  });
  const [command, args] = lab.inside(process.execPath, [cliPath, "harness"]);
  const { call } = await connectClient("SDK 2.x, 2025", { command, args, cwd: lab.home, env: lab.env });
  return async (tool, input) => {
    const { isError = false, structuredContent, content } = await call(tool, input, { timeout: 200_000 });
    return { isError, ...(structuredContent ?? { refusal: content[0].text }) };
  };
}

const wait = { wait: true, timeout_seconds: 180 };

describe.each(AGENTS)("%s", (agent) => {
  test("answers, continues the same conversation, can be steered, and fails with the cause", async () => {
    const lab = await agentLab();
    const call = await openHarness(lab, agent, { mcp: { enabled: false } });
    const first = await call("spawn", { profile: agent, prompt: prompts.say("one"), ...wait });
    expect(first).toMatchObject({ isError: false, status: "exited", exitCode: 0, answer: "heard: one" });
    const { session } = first;

    await call("session_send", { session, prompt: prompts.hang() });
    await expect.poll(() => lab.modelRequests().at(-1).reply, { timeout: 100_000 }).toEqual({ hang: true });
    const steered = await call("session_send", { session, prompt: prompts.say("two"), steer: true, ...wait });
    expect(steered).toMatchObject({ isError: false, turn: 3, answer: "heard: one, two" });
    const { model, effort } = PROFILES[agent];
    expect(lab.modelRequests().at(-1)).toMatchObject({
      model: model.replace("mock/", ""),
      ...(effort && { effort }),
    });

    const failed = await call("session_send", {
      session,
      prompt: prompts.fail("the mock is out of order"),
      ...wait,
    });
    expect(failed).toMatchObject({
      isError: true,
      exitCode: 1,
      error: expect.stringContaining("out of order"),
    });
    expect(failed).not.toHaveProperty("answer");
  });

  test("a daemon that its shell tool starts ends with the turn", async () => {
    const lab = await agentLab();
    const daemon = `require("child_process").spawn(process.execPath, ["-e", "setTimeout(Date, 60000)"], { detached: true, stdio: "ignore" })`;
    lab.write("start.cjs", `require("fs").writeFileSync("pid", String(${daemon}.pid)); process.exit();`);
    const command = "node start.cjs";
    const [more, ...shellCall] = {
      claude: [{ args: ["--allowedTools=Bash"] }, "Bash", { command }],
      codex: [{ mode: "danger-full-access" }, "exec_command", { cmd: command, login: false }],
      opencode: [{ mode: "build" }, "bash", { command, description: "Start" }],
    }[agent];
    const call = await openHarness(lab, agent, { mcp: { enabled: false } }, more);
    const { answer } = await call("spawn", { profile: agent, prompt: prompts.call(shellCall), ...wait });
    expect(lab.exists("pid"), answer).toBe(true);
    await expect.poll(() => isRunning(lab.read("pid"))).toBe(false);
  });

  test("has its servers again when resumed, and tells which calls it was refused", async () => {
    const lab = await agentLab();
    const args = [join(import.meta.dirname, "support/witness-server.mjs"), lab.path("~/eye")];
    const opencodeFile = "~/.config/opencode/opencode.json";
    // Unlike the others, opencode asks only if it is told to.
    lab.write(opencodeFile, { ...JSON.parse(lab.read(opencodeFile)), permission: "ask" });
    // Its plan mode would deny the tool outright.
    const mode = agent === "opencode" ? { mode: "build" } : {};
    const call = await openHarness(lab, agent, { mcpServers: { eye: { command: "node", args } } }, mode);
    const { session } = await call("spawn", { profile: agent, prompt: prompts.say("one"), ...wait });
    const prompt = prompts.call(["RefreshMcpTools"], ["look"]);
    const { denied, answer } = await call("session_send", { session, prompt, ...wait });
    expect(denied, answer).toEqual([
      { tool: "eye__look", hint: expect.stringContaining('add "eye__look" to "allowTools"') },
    ]);
    expect(lab.read("~/eye")).toBe("{}");
  });
});

test("an agent delegates to another through the injected harness, which the second does not get", async () => {
  const lab = await agentLab();
  lab.write(lab.userConfig, {
    mcp: { harness },
    profiles: [
      { id: "lead", provider: "codex", allowTools: ["mcpyard-harness__sp*"] },
      { id: "helper", provider: "claude-code", harness },
    ],
  });
  const input = prompts.call([
    "_harness__spawn",
    { profile: "helper", prompt: prompts.say("from below"), wait: true },
  ]);
  const { stdout } = await lab.run(["run", "lead", "--", ...HEADLESS.codex], { input });
  expect(stdout).toContain("heard: from below");
  const { tools } = lab.modelRequests().find(({ model }) => model.startsWith("claude"));
  expect(tools).toContain("mcp__mcpyard__open");
  expect(tools.join(" ")).not.toContain("harness");
});
