import { mkdirSync, readdirSync, utimesSync } from "node:fs";
import { repoRoot, sandbox, startProcess } from "@mcpyard/testing";
import { expect, onTestFinished, test, vi } from "vitest";
import { ownerName, withLock } from "./index.js";

const HOLDER = `
  import { text } from "node:stream/consumers";
  import { withLock } from "@mcpyard/core";
  await withLock(process.argv[1], () => (console.log("held"), text(process.stdin)));`;

test("a suspended holder keeps its lock however long it is silent, and loses it when killed", async () => {
  const box = sandbox();
  const path = box.path("a");
  const args = ["--input-type=module", "-e", HOLDER, path];
  const { child, output, done } = startProcess(process.execPath, args, { cwd: repoRoot, env: box.env });
  onTestFinished(() => void child.kill("SIGKILL"));
  await expect.poll(() => output.stdout).toBe("held\n");
  child.kill("SIGSTOP");
  const now = Date.now;
  const clock = vi.spyOn(Date, "now").mockImplementation(() => now() + 3_600_000);
  onTestFinished(() => clock.mockRestore());
  const take = () => withLock(path, () => "taken", { timeoutMs: 50 });
  await expect(take()).rejects.toMatchObject({
    code: "LOCK_TIMEOUT",
    hint: expect.stringContaining(`Process ${child.pid} `),
  });
  child.kill("SIGKILL");
  await done;
  expect(await take()).toBe("taken");
});

test("a claim is cleared when its process id has passed to a newer process", async () => {
  const box = sandbox();
  const claim = box.path(`a.lock/${ownerName()}`);
  mkdirSync(claim, { recursive: true });
  const beforeThisProcess = performance.timeOrigin / 1000 - 60;
  utimesSync(claim, beforeThisProcess, beforeThisProcess);
  const claims = await withLock(box.path("a"), () => readdirSync(box.path("a.lock")), { timeoutMs: 50 });
  expect(claims).toHaveLength(1);
});
