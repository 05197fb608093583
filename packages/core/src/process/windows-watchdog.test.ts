import { spawn } from "node:child_process";
import { isRunning, startProcess } from "@mcpyard/testing";
import { expect, onTestFinished, test, vi } from "vitest";
import { spawnGroup } from "./group.js";
import { TREE_SCRIPT } from "./windows-watchdog.js";

function sleeper() {
  const child = spawn("sleep", ["60"]);
  onTestFinished(() => void child.kill("SIGKILL"));
  return child.pid;
}

test("the tree below a root that has gone is ended, and no process that only reuses one of its ids", async () => {
  const [root, child, grandchild, older, olderBelow, later] = Array.from({ length: 6 }, sleeper);
  const started = Date.now() - 10_000;
  const row = (parent, id, ms) =>
    `${parent} ${id} ${BigInt(started + ms + 11_644_473_600_000) * 10_000n}\r\n`;
  const listing = [
    row(child, grandchild, 2_000),
    row(root, child, 1_000),
    row(root, older, -1_000),
    row(child, olderBelow, 500),
    row(1, root, 600_000),
    row(root, later, 600_001),
  ].join("");
  const input = `1:1\n${root}:${started}\n`;
  await startProcess(process.execPath, ["-e", TREE_SCRIPT, "--", "printf", listing], { input }).done;
  await expect.poll(() => [child, grandchild].filter(isRunning)).toEqual([]);
  expect([root, older, olderBelow, later].filter(isRunning)).toHaveLength(4);
});

test("stop gives up on a child that cannot be killed", async () => {
  const { child, exited, stop } = spawnGroup("sleep", ["600"]);
  const kill = vi.spyOn(process, "kill").mockImplementation(() => {
    throw new Error("EPERM");
  });
  onTestFinished(() => {
    kill.mockRestore();
    child.kill("SIGKILL");
  });
  await stop({ graceMs: 0 });
  expect([isRunning(child.pid), (await exited).signal]).toEqual([true, "SIGKILL"]);
});
