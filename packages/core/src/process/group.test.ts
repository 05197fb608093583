import { once } from "node:events";
import { pathToFileURL } from "node:url";
import { isRunning, repoRoot, startProcess } from "@mcpyard/testing";
import { expect, test } from "vitest";
import { spawnGroup } from "./index.js";

/** Prints its own pid and those of two children, one in a new session. All ignore SIGTERM. */
const STUBBORN = 'trap "" TERM; sleep 60 & a=$!; setsid sleep 60 & echo $$ $a $!; wait';

async function pidsFrom(stream) {
  const [line] = await once(stream, "data");
  return `${line}`.trim().split(" ");
}

test("stop ends descendants that ignore signals or left the group", async () => {
  const group = spawnGroup("sh", ["-c", STUBBORN]);
  const pids = await pidsFrom(group.child.stdout);
  expect(pids.filter(isRunning)).toHaveLength(3);
  await group.stop({ graceMs: 10, killAfterMs: 50 });
  await expect.poll(() => pids.filter(isRunning)).toEqual([]);
});

test("a child that exits takes its group with it", async () => {
  const group = spawnGroup("sh", ["-c", "sleep 60 & echo $!"]);
  const [pid] = await pidsFrom(group.child.stdout);
  await expect.poll(() => isRunning(pid)).toBe(false);
});

test("a program that cannot start is an exit with an error", async () => {
  const group = spawnGroup("mcpyard-no-such-program", []);
  expect((await group.exited).error.code).toBe("ENOENT");
  await group.stop();
});

test("SIGKILL of the parent ends the whole tree", async () => {
  const built = pathToFileURL(`${repoRoot}/packages/core/dist/process/index.js`);
  const parent = startProcess(process.execPath, [
    "--input-type=module",
    "-e",
    `import { spawnGroup } from "${built}";
     spawnGroup("sh", ["-c", ${JSON.stringify(STUBBORN)}]).child.stdout.pipe(process.stdout);`,
  ]);
  const pids = await pidsFrom(parent.child.stdout);
  expect(pids.filter(isRunning)).toHaveLength(3);
  parent.child.kill("SIGKILL");
  await expect.poll(() => pids.filter(isRunning)).toEqual([]);
});
