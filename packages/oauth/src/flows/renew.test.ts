import { repoRoot, startProcess } from "@mcpyard/testing";
import { passTime, setUpAuth } from "@mcpyard/testing/oauth-setup";
import { expect, onTestFinished, test } from "vitest";

// It loads the stored token, reports that, and calls a tool when its input ends.
const WORKER = `
  import { text } from "node:stream/consumers";
  import { createAuth } from "@mcpyard/oauth";
  const url = process.argv[1];
  const auth = createAuth(url);
  console.log((await auth.status()).expiresAt < Date.now() ? "expired" : "fresh");
  await text(process.stdin);
  console.log((await auth.fetch(url, { method: "POST", body: '{"id":1,"method":"tools/list"}' })).status);`;

async function withExpiredToken(count) {
  const { mock, box, signIn, call } = await setUpAuth();
  passTime(-3601);
  await signIn();
  passTime(3601);
  mock.access.clear();
  const workers = Array.from({ length: count }, () =>
    startProcess(process.execPath, ["--input-type=module", "-e", WORKER, mock.url], {
      cwd: repoRoot,
      env: box.env,
    }),
  );
  onTestFinished(() => {
    for (const { child } of workers) child.kill();
  });
  await expect.poll(() => workers.every(({ output }) => output.stdout), { timeout: 50_000 }).toBe(true);
  return { mock, workers, call };
}

async function expectAllSucceed(workers) {
  for (const { child } of workers) child.stdin.end();
  for (const { done } of workers) expect(await done).toMatchObject({ stdout: "expired\n200\n", code: 0 });
}

test("twenty processes with one expired token redeem it once, and all succeed", async () => {
  const { mock, workers, call } = await withExpiredToken(20);
  await expectAllSucceed(workers);
  expect(await call()).toBe("hello done");
  expect(mock.refreshes()).toHaveLength(1);
}, 120_000);

test("killing the process that holds the lock blocks nobody", async () => {
  const { mock, workers } = await withExpiredToken(3);
  const [holder, ...others] = workers;
  mock.intercept = () => new Promise(() => {});
  holder.child.stdin.end();
  await expect.poll(() => mock.refreshes()).toHaveLength(1);
  mock.intercept = undefined;
  const waiting = expectAllSucceed(others);
  holder.child.kill("SIGKILL");
  await waiting;
  expect(mock.refreshes()).toHaveLength(2);
});
