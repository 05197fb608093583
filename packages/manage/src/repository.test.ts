import { execFileSync } from "node:child_process";
import { utimesSync } from "node:fs";
import { PLACEHOLDER_TIME } from "@mcpyard/core";
import { sandbox } from "@mcpyard/testing";
import { expect, test } from "vitest";
import { couldBeCommitted } from "./repository.js";

test("a file that is ignored only while it is a sandbox's blank could be committed", () => {
  const box = sandbox();
  execFileSync("git", ["init", "-q"], { cwd: box.cwd, env: box.env });
  box.write(".git/info/exclude", "/.mcp.json\n");
  const file = box.write(".mcp.json", "{}");
  expect(couldBeCommitted(file, box.host)).toBe(false);
  utimesSync(file, PLACEHOLDER_TIME, PLACEHOLDER_TIME);
  expect(couldBeCommitted(file, box.host)).toBe(true);
});
