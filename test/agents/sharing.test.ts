import { sharingBox } from "@mcpyard/testing/sharing";
import { pidsIn, stub } from "@mcpyard/testing/upstreams";
import { expect, test } from "vitest";
import { agentLab, HEADLESS, prompts } from "./support/index.mjs";

// Of the three agents, it gives its servers the most variables of its own.
test("Claude Code after migrate and under run reaches the process that the command line does", async () => {
  const lab = sharingBox({}, {}, await agentLab());
  const { command, args } = stub({ pids: "pids" });
  await lab.runAgent("claude", ["mcp", "add", "-s", "user", "s", "--", command, ...args]);
  for (const words of [
    ["migrate", "--yes"],
    ["share", "s"],
  ])
    expect((await lab.run(words)).code).toBe(0);
  const [turn, input] = [[...HEADLESS.claude, "--allowedTools=mcp__s"], prompts.call(["pid", {}])];
  const said = [
    (await lab.runAgent("claude", turn, { input })).stdout,
    (await lab.run(["run", "claude", "--", ...turn], { input })).stdout,
    await lab.call("s pid"),
  ];
  const [pid, ...others] = pidsIn(lab.path("pids"));
  expect([said, others]).toEqual([said.map(() => expect.stringContaining(`${pid}`)), []]);
});

// It gives its servers only the variables that their entries name.
test("Codex after migrate reaches that process too, unless it was started with other variables", async () => {
  const lab = sharingBox({}, {}, await agentLab());
  const { command, args } = stub({ pids: "pids" });
  const file = "~/.codex/config.toml";
  const entry = `command = ${JSON.stringify(command)}\nargs = ${JSON.stringify(args)}\nrequired = true`;
  lab.write(file, `${lab.read(file)}\n[mcp_servers.s]\n${entry}\ndefault_tools_approval_mode = "approve"\n`);
  const env = { AWS_PROFILE: "dev" };
  await lab.run(["migrate", "--yes"]);
  expect((await lab.run(["share", "s"], { env })).stderr).toContain("Restart Codex");
  const pidWith = async (env) => {
    const { stdout } = await lab.runAgent("codex", HEADLESS.codex, { input: prompts.call(["pid", {}]), env });
    return pidsIn(lab.path("pids")).filter((pid) => stdout.includes(`${pid}`));
  };
  const pid = await pidWith(env);
  expect([Number(await lab.call("s pid", { env }))]).toEqual(pid);
  const other = await pidWith({ AWS_PROFILE: "prod" });
  expect(pidsIn(lab.path("pids"))).toEqual([...pid, ...other]);
  expect(other).not.toEqual(pid);
});
