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
