import { chmodSync, readdirSync, readFileSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { sandbox } from "@mcpyard/testing";
import { expect, test } from "vitest";

async function cachedList() {
  const box = sandbox();
  const list = async () =>
    (await box.run(["list", "--json"], { env: { MCPYARD_CODE_CACHE_DIR: "" } })).stdout;
  await list();
  const root = box.path("~/.cache/mcpyard/code");
  const folder = join(root, readdirSync(root)[0]);
  return { list, folder, file: join(folder, "list") };
}

test("compiled code is saved once, privately, and again after damage", async () => {
  const { list, file } = await cachedList();
  const first = statSync(file);
  expect(first.mode & 0o777).toBe(0o600);
  await list();
  expect(statSync(file).ino).toBe(first.ino);
  truncateSync(file, first.size - 100);
  expect(await list()).toBe("[]\n");
  expect(statSync(file).ino).not.toBe(first.ino);
});

test("a folder that others can write to is not used", async () => {
  const { list, folder, file } = await cachedList();
  truncateSync(file, 0);
  chmodSync(folder, 0o777);
  expect(await list()).toBe("[]\n");
  expect(readFileSync(file)).toHaveLength(0);
});

test("list loads none of the SDK", async () => {
  const { file } = await cachedList();
  const chunks = JSON.parse(readFileSync(file, "latin1").split("\n")[0]).map(([name]) => name);
  const code = chunks
    .map((name) => readFileSync(join(import.meta.dirname, "../../../dist/chunks", name), "utf8"))
    .join();
  expect(code).toContain("pending approval");
  expect(code).not.toContain("notifications/initialized");
});
