import { isRunning, sandbox } from "@mcpyard/testing";
import { expect, test } from "vitest";
import { captureShell } from "./capture.js";

function capture(command, more) {
  const { cwd, env } = sandbox();
  return captureShell(command, { cwd, env, timeoutMs: 30_000, maxBytes: 1024, onStderr() {}, ...more });
}

test.each([
  ["head -c 1024 /dev/zero", {}, undefined],
  ["head -c 1025 /dev/zero", {}, "printed more than the limit of 1 KiB"],
  ["sleep 600", { timeoutMs: 50 }, "took longer than the limit of 0.05 s"],
  ["exit 3", {}, "exited with code 3"],
  ["kill -KILL $$", {}, "was ended by SIGKILL"],
  ["true", { cwd: "/no/such/folder" }, "cannot run in /no/such/folder (ENOENT)"],
])("`%s` with %j fails with: %s", async (command, options, failure) => {
  expect((await capture(command, options)).failure).toBe(failure);
});

test("a character that is printed in two parts stays whole", async () => {
  expect((await capture("printf '\\303'; sleep 0.05; printf '\\251'")).stdout).toBe("é");
});

test("an abort ends it", async () => {
  const controller = new AbortController();
  const onStderr = (chunk) => controller.abort(Number(`${chunk}`));
  const pid = await capture("echo $$ >&2; sleep 600", { signal: controller.signal, onStderr }).catch(Number);
  expect([pid > 0, isRunning(pid)]).toEqual([true, false]);
});
