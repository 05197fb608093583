import { sandbox } from "@mcpyard/testing";
import { expect, test } from "vitest";

test("a profile and a skills folder that were set by command reach a launch", async () => {
  const box = sandbox();
  const run = (line) => box.run(line.split(" "));
  box.write(box.userConfig, "// mine\n{}\n");
  box.write("mine/hello/SKILL.md", "---\nname: hello\ndescription: Greets\n---\nHello");
  box.write("agent", "#!/bin/sh\n", { mode: 0o755 });
  for (const line of [
    "config add mcp.skills.dirs mine",
    "config set profiles.review.provider claude-code",
    "config set profiles.review.command ./agent",
    "config set profiles.review.model=opus",
    "config add profiles.review.args -- --verbose",
  ])
    expect(await run(line)).toMatchObject({ code: 0, stderr: "" });

  const plan = await run("run review --dry-run");
  for (const part of [box.path("agent"), "--verbose", "opus", "mcpyard-skills"])
    expect(plan.stdout).toContain(part);
  expect((await run("config get profiles.review.model")).stdout).toBe("opus\n");
  expect((await run("config list")).stdout).toContain(`mcp.skills.dirs=["${box.path("mine")}"]\n`);
  expect((await run("config path")).stdout).toBe(`${box.path(box.userConfig)}\n`);

  expect((await run("config unset profiles.review")).code).toBe(0);
  expect(await run("config get profiles.review")).toMatchObject({ code: 1, stdout: "" });
  expect(box.read(box.userConfig)).toMatch(/^\/\/ mine\n/);
});

test("a refused value is not repeated, and makes no file", async () => {
  const box = sandbox();
  for (const line of ["set profiles.codex.enw.KEY=hunter2", "set log.enabled hunter2", "get nope=hunter2"]) {
    const { code, stdout, stderr } = await box.run(["config", ...line.split(" ")]);
    expect([code, stdout]).toEqual([1, ""]);
    expect(stderr).toMatch(/^error: /);
    expect(stderr).not.toContain("hunter2");
  }
  expect(box.exists(box.userConfig)).toBe(false);
});
