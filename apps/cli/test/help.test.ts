import { sandbox } from "@mcpyard/testing";
import { expect, test } from "vitest";
import { commandGroups } from "../src/commands/index.js";

const entries = Object.values(commandGroups).flat();

test("the help fits on a screen, leads with the way in, and names every command", async () => {
  const box = sandbox();
  const { stdout, code } = await box.run(["--help"]);
  const lines = stdout.trimEnd().split("\n");
  expect(code).toBe(0);
  expect(lines.length).toBeLessThanOrEqual(26);
  expect(lines.filter((line) => line.length > 80)).toEqual([]);
  expect(stdout).toMatch(/Start here:\n {2}migrate /);
  const named = stdout.split("Commands:")[1].split(/[\s,]+/);
  expect(entries.filter(({ name }) => !named.includes(name))).toEqual([]);
  expect((await box.run(["help"])).stdout).toBe(stdout);
});

test("help explains every command in a line, one in full, or a near miss", async () => {
  const box = sandbox();
  const all = (await box.run(["help", "--all"])).stdout.replace(/\s+/g, " ");
  for (const { name, summary } of entries) expect(all).toContain(` ${name} ${summary} `);
  expect(all).toContain("--mcp-config");
  for (const words of [["add"], ["secret", "set"], ["help"]])
    expect(await box.run(["help", ...words])).toEqual(await box.run([...words, "--help"]));
  const missed = await box.run(["help", "migrat"]);
  expect([missed.code, missed.stderr]).toEqual([2, expect.stringContaining('Did you mean "migrate"?')]);
});
