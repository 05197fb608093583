import { once } from "node:events";
import { json } from "node:stream/consumers";
import { pathToFileURL } from "node:url";
import { hasPrograms, isRunning, repoRoot, sandbox, startProcess } from "@mcpyard/testing";
import { expect, onTestFinished, test } from "vitest";
import { spawnGroup } from "./index.js";
import { withoutMarks } from "./marks.js";

/** Prints its own pid and those of two children, one in a new session. All ignore SIGTERM. */
const STUBBORN = 'trap "" TERM; sleep 60 & a=$!; setsid sleep 60 & echo $$ $a $!; wait';

async function pidsFrom(stream) {
  const [line] = await once(stream, "data");
  return `${line}`.trim().split(" ");
}

test.runIf(hasPrograms("setsid"))("stop ends descendants that ignore signals or left the group", async () => {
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

test.runIf(hasPrograms("setsid"))("SIGKILL of the parent ends the whole tree", async () => {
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

test.runIf(hasPrograms("setsid"))("only endDaemons ends a daemon, and only that group's own", async () => {
  const DAEMON = `echo $(setsid sh -c 'trap "" TERM; sleep 60 >/dev/null & echo $!'); cat`;
  const groups = [true, true, false].map((endDaemons) => spawnGroup("sh", ["-c", DAEMON], { endDaemons }));
  const pids = (await Promise.all(groups.map(({ child }) => pidsFrom(child.stdout)))).flat();
  onTestFinished(() => void process.kill(Number(pids[2]), "SIGKILL"));
  await Promise.all([groups[0], groups[2]].map((group) => group.stop({ killAfterMs: 50 })));
  await expect.poll(() => pids.map(isRunning)).toEqual([false, true, true]);
  await groups[1].stop({ killAfterMs: 50 });
  await expect.poll(() => pids.map(isRunning)).toEqual([false, false, true]);
});

test("withoutMarks takes back all that endDaemons adds", async () => {
  const print = ["-p", "JSON.stringify(process.env)"];
  const [plain, marked] = await Promise.all(
    [false, true].map((endDaemons) => json(spawnGroup(process.execPath, print, { endDaemons }).child.stdout)),
  );
  expect(marked).not.toEqual(plain);
  expect(withoutMarks(marked)).toEqual(withoutMarks(plain));
});

test("with Windows' search order, an installed program wins over one in the working folder", async () => {
  const box = sandbox();
  box.write("tool.CMD", "", { mode: 0o755 });
  box.write("planted.CMD", "", { mode: 0o755 });
  const installed = box.write("~/bin/tool.CMD", "", { mode: 0o755 });
  const built = pathToFileURL(`${repoRoot}/packages/core/dist/process/index.js`);
  const program = `Object.defineProperty(process, "platform", { value: "win32" });
    const { findProgram, installedFirst } = await import("${built}");
    const env = { Path: ${JSON.stringify(box.path("~/bin"))} };
    console.log(JSON.stringify([installedFirst("tool", env), findProgram("planted", env)]));`;
  const { stdout } = await startProcess(process.execPath, ["--input-type=module", "-e", program], {
    cwd: box.cwd,
    env: box.env,
  }).done;
  expect(JSON.parse(stdout)).toEqual([installed, null]);
});
