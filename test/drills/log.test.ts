import { appendFileSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { logFolder, readLog } from "@mcpyard/audit";
import { repoRoot, sandbox, startProcess } from "@mcpyard/testing";
import { mockHttp } from "@mcpyard/testing/yards";
import { expect, test } from "vitest";

const WRITERS = 20;

function startWriters(box, script) {
  const options = { cwd: repoRoot, env: box.env };
  return Array.from({ length: WRITERS }, (_, id) =>
    startProcess(process.execPath, ["--input-type=module", "-e", script, `${id}`], options),
  );
}

const filesOf = (box) => readdirSync(logFolder(box.host)).map((name) => join(logFolder(box.host), name));

test("twenty processes call at once, half are killed, and every finished call is logged once", async () => {
  const [box, mock] = [sandbox(), await mockHttp()];
  box.write(box.userConfig, { mcpServers: { db: mock.entry } });
  const writers = startWriters(
    box,
    `import { openYard } from "@mcpyard/client";
    import { writeSync } from "node:fs";
    const [id, yard] = [process.argv[1], await openYard()];
    let next = 0;
    await Promise.all([1, 2, 3, 4].map(async () => {
      while (id % 2 || next < 200) {
        const caller = id + ":" + next++;
        await yard.connection("db").callTool("echo", {}, { caller });
        writeSync(1, caller + "\\n");
      }
    }));
    await yard.close();`,
  );
  await Promise.all(
    writers.map(async ({ child, output }, id) => {
      if (id % 2 === 0) return;
      await expect.poll(() => output.stdout.length, { timeout: 200_000 }).toBeGreaterThan(50 * id);
      child.kill("SIGKILL");
      // A kill seldom lands inside the one system call of a write, so this leaves what it would.
      appendFileSync(filesOf(box).at(-1), '\n{"time":"2027-01-01T00:00:00.000Z","event":"call","server":"d');
    }),
  );
  const ends = await Promise.all(writers.map(({ done }) => done));
  expect(ends.map(({ code, signal }) => signal ?? code)).toEqual(
    writers.map((_, id) => (id % 2 ? "SIGKILL" : 0)),
  );
  const finished = ends.flatMap(({ stdout }) => stdout.split("\n").slice(0, -1));
  const logged = readLog({ ...box.host, event: "call" }).map(({ caller }) => caller);
  const distinct = new Set(logged);
  expect(finished.length).toBeGreaterThan(2_500);
  expect(finished.filter((caller) => !distinct.has(caller))).toEqual([]);
  expect(distinct.size).toBe(logged.length);
});

test("twenty processes write three times the bound, and the log stays within it and whole", async () => {
  const box = sandbox();
  const writers = startWriters(
    box,
    `import { AuditLog } from "@mcpyard/audit";
    const log = new AuditLog();
    for (let ms = 0; ms < 5000; ms++)
      await log.write({ time: new Date().toISOString(), event: "start", server: process.argv[1], project: "p".repeat(2000), ms });`,
  );
  const sizeOf = (file) => statSync(file, { throwIfNoEntry: false })?.size ?? 0;
  // Newest first, so that a file which is dropped meanwhile is not counted beside the one that replaces it.
  const total = () =>
    filesOf(box)
      .reverse()
      .reduce((sum, file) => sum + sizeOf(file), 0);
  let largest = 0;
  const watching = setInterval(() => {
    if (box.exists(logFolder(box.host))) largest = Math.max(largest, total());
  }, 5);
  await Promise.all(writers.map(({ done }) => done)).finally(() => clearInterval(watching));
  expect(Math.max(largest, total())).toBeLessThanOrEqual(64 * 2 ** 20);
  expect(total()).toBeGreaterThan(48 * 2 ** 20);
  const keys = readLog(box.host).map(({ server, ms }) => `${server} ${ms}`);
  expect(new Set(keys).size).toBe(keys.length);
  expect(keys.length * 2_110).toBeGreaterThan(total());
});
