import { readdirSync } from "node:fs";
import { cliPath, hasPrograms, isRunning, sandbox, startProcess } from "@mcpyard/testing";
import { connectClient } from "@mcpyard/testing/mcp-clients";
import { script, scriptedProfile } from "@mcpyard/testing/scripted";
import { skillText } from "@mcpyard/testing/serving";
import { expect, onTestFinished, test } from "vitest";

function withConfig(config = {}) {
  const box = sandbox();
  box.write(box.userConfig, { profiles: [scriptedProfile()], ...config });
  return box;
}

const shellProfile = (line) => ({
  profiles: [{ id: "sh", provider: "opencode", command: "/bin/sh", args: ["-c", line] }],
});

test("run passes on stdin, arguments and the exit code, and keeps our token back", async () => {
  const box = withConfig();
  const options = { input: JSON.stringify(["describe", { exit: 7 }]), env: { MCPYARD_TOKEN: "ours" } };
  for (const profile of [["worker"], []]) {
    const { stdout, code } = await box.run(["run", ...profile, "--", "--dry-run", "a b", "--"], options);
    const { args, env } = JSON.parse(JSON.parse(stdout).result);
    expect([code, args.slice(-3), env.MCPYARD_TOKEN]).toEqual([7, ["--dry-run", "a b", "--"], undefined]);
  }
});

test.each([
  ["SIGTERM", { code: 143 }],
  ["SIGINT", { signal: "SIGINT" }],
  ["SIGKILL", { signal: "SIGKILL" }],
])("%s to run ends the agent", async (signal, ending) => {
  const { child, output, done } = withConfig().start(["run"], { input: script("hang") });
  await expect.poll(() => output.stdout).toContain("init");
  child.kill(signal);
  expect(await done).toMatchObject(ending);
  await expect.poll(() => isRunning(/c-(\d+)/.exec(output.stdout)[1])).toBe(false);
});

test.runIf(hasPrograms("script"))("in a terminal, the agent has it, and gets one Ctrl-C once", async () => {
  const line = `trap 'exit 41' INT; trap 'echo alive' TERM; echo "ready $PPID." >/dev/tty; while :; do sleep 0.05; done`;
  const box = withConfig(shellProfile(line));
  const command = `exec "${process.execPath}" "${cliPath}" run`;
  const { child, output, done } = startProcess("script", ["-qec", command, "/dev/null"], {
    cwd: box.cwd,
    env: box.env,
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  await expect.poll(() => output.stdout).toMatch(/ready \d+\./);
  // Signals are handled in order, so the second shows that run's own copy of the first went no further.
  for (const signal of ["SIGINT", "SIGTERM"])
    process.kill(Number(/ready (\d+)/.exec(output.stdout)[1]), signal);
  await expect.poll(() => output.stdout).toContain("alive");
  child.stdin.write("\x03");
  expect((await done).code).toBe(41);
});

test("files with secrets are private, and last only as long as the agent", async () => {
  const box = withConfig(
    shellProfile("ls -ld ~/.local/state/mcpyard/launches/* ~/.local/state/mcpyard/launches/*/*"),
  );
  const inline = JSON.stringify({ mcpServers: { a: { command: "a", env: { KEY: "canary" } } } });
  const { stdout } = await box.run(["run", "--mcp-config", inline]);
  expect(stdout).toMatch(/^drwx------.*\n-rw-------.*mcp-config-0.json\n$/);
  expect(readdirSync(box.path("~/.local/state/mcpyard/launches"))).toEqual([]);
});

test("--dry-run prints a masked plan with its warnings, and starts nothing", async () => {
  const profile = {
    id: "p",
    provider: "opencode",
    command: "touch",
    args: ["--token", "canary1"],
    env: { KEY: "canary2" },
  };
  const mcpServers = {
    mcpyard: { command: "x" },
    a: { url: "http://localhost/?key=canary3", headers: { X: "canary4" } },
  };
  const box = withConfig({ profiles: [profile], mcpServers, mcp: { gateway: { enabled: false } } });
  for (const flags of [[], ["--json"]]) {
    const { stdout, stderr, code } = await box.run(["run", "p", "--dry-run", ...flags, "--", "marker"]);
    expect([code, box.exists("marker")]).toEqual([0, false]);
    expect(stdout).toContain("http://localhost/?key=***");
    expect(stdout + stderr).not.toContain("canary");
    expect(stderr).toMatch(/^warning: "mcpyard" .* reserved/);
  }
});

test("profiles lists the good and the broken, and run explains a broken or missing one", async () => {
  const box = withConfig({
    profiles: [{ id: "bad", provider: "codex", mdoe: "read-only" }, scriptedProfile("good")],
  });
  const listed = JSON.parse((await box.run(["profiles", "--json"])).stdout);
  expect(listed.map(({ id }) => id)).toEqual(["bad", "good", "claude", "codex", "opencode"]);
  expect(listed[0].problem).toContain('Did you mean "mode"?');
  expect((await box.run(["profiles"])).stdout).toMatch(/good +claude-code +yes/);
  expect(await box.run(["run", "bad"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("config.json:6"),
  });
  const missing = await box.run(["run", "claude"], { env: { PATH: box.home } });
  expect(missing).toMatchObject({ code: 1, stderr: expect.stringContaining("claude, which was not found") });
});

test("every injected server starts, and exactly its read-only tools are approved in advance", async () => {
  const box = withConfig({
    mcpServers: { gone: { command: "/no/such/server" } },
    mcp: {
      skills: { dirs: [{ dir: "mine", ignore: ["drafts"] }] },
      gateway: { defer: true },
      harness: { enabled: true, maxSessions: 2, includeProfiles: ["w*"], notifyOnComplete: false },
    },
  });
  box.write("~/.config/mcpyard/mine/a/SKILL.md", skillText("a"));
  const { servers } = JSON.parse((await box.run(["run", "--dry-run", "--json"])).stdout);
  expect(servers.map(({ name }) => name)).toEqual(["mcpyard-skills", "mcpyard", "yard", "mcpyard-harness"]);
  for (const { entry, allow } of servers) {
    const { command, args } = entry;
    const { client } = await connectClient("SDK 1.x", { command, args, cwd: box.cwd, env: box.env });
    const readOnly = (await client.listTools()).tools.filter(({ annotations }) => annotations?.readOnlyHint);
    // That one is read-only by other servers' own word, which is for the user to trust.
    const names = readOnly.map(({ name }) => name).filter((name) => name !== "CallReadOnlyMcpTool");
    expect(allow.toSorted()).toEqual(names.sort());
  }
});
