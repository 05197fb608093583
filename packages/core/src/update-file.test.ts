import { chmodSync, lstatSync, mkdirSync, readdirSync, statSync, symlinkSync, utimesSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { sandbox } from "@mcpyard/testing";
import { expect, test } from "vitest";
import { updateFile, withLock } from "./index.js";

test("a new file is private and leaves nothing beside it", async () => {
  const box = sandbox();
  await updateFile(box.path("new/a.json"), () => "x");
  expect(statSync(box.path("new/a.json")).mode & 0o777).toBe(0o600);
  expect(readdirSync(box.path("new"))).toEqual(["a.json"]);
});

test("a write goes through a link and keeps the target's mode", async () => {
  const box = sandbox();
  chmodSync(box.write("dotfiles/a", "old"), 0o664);
  symlinkSync("dotfiles/a", box.path("link"));
  await updateFile(box.path("link"), (text) => `${text} new`);
  expect(lstatSync(box.path("link")).isSymbolicLink()).toBe(true);
  expect(box.read("dotfiles/a")).toBe("old new");
  expect(statSync(box.path("dotfiles/a")).mode & 0o777).toBe(0o664);
});

test("a write through a dangling link creates its target", async () => {
  const box = sandbox();
  symlinkSync("dotfiles/a", box.path("link"));
  await updateFile(box.path("link"), () => "new");
  expect(lstatSync(box.path("link")).isSymbolicLink()).toBe(true);
  expect(box.read("dotfiles/a")).toBe("new");
});

test("a file that is not UTF-8 is refused and kept", async () => {
  const box = sandbox();
  const file = box.write("a", Buffer.from("\ufeff{}", "utf16le"));
  await expect(updateFile(file, () => "")).rejects.toThrow("save it as UTF-8");
  expect(statSync(file).size).toBe(6);
});

test("holders of a lock never overlap", async () => {
  const path = sandbox().path("a");
  let count = 0;
  const increment = async () => {
    const seen = count;
    await sleep(1);
    count = seen + 1;
  };
  await Promise.all(Array.from({ length: 20 }, () => withLock(path, increment)));
  expect(count).toBe(20);
});

test("a claim from another machine is honoured until it goes stale", async () => {
  const box = sandbox();
  const claim = box.path("a.lock/1-elsewhere-x");
  mkdirSync(claim, { recursive: true });
  const take = () => withLock(box.path("a"), () => "held", { timeoutMs: 50 });
  await expect(take()).rejects.toMatchObject({ code: "LOCK_TIMEOUT" });
  utimesSync(claim, 0, 0);
  expect(await take()).toBe("held");
});

test("a lock path that links elsewhere deletes nothing there", async () => {
  const box = sandbox();
  utimesSync(box.write("~/documents/thesis", "words"), 0, 0);
  symlinkSync(box.path("~/documents"), box.path("a.lock"));
  await expect(updateFile(box.path("a"), () => "x")).rejects.toMatchObject({ code: "LOCK_BLOCKED" });
  expect(box.read("~/documents/thesis")).toBe("words");
});

test("what another program writes during an edit is kept", async () => {
  const box = sandbox();
  const file = box.write("shared.txt", "a");
  await updateFile(file, (text) => {
    if (text === "a") box.write(file, "ab");
    return `${text}!`;
  });
  expect(box.read(file)).toBe("ab!");
  const restless = (text) => box.write(file, `${text}x`);
  await expect(updateFile(file, restless)).rejects.toMatchObject({ code: "FILE_UNWRITABLE" });
});
