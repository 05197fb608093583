import { mkdirSync, renameSync } from "node:fs";
import { sandbox } from "@mcpyard/testing";
import { expect, onTestFinished, test, vi } from "vitest";
import { replaceFile } from "./index.js";

vi.mock("node:fs", async (original) => {
  const fs = await original();
  return { ...fs, mkdirSync: vi.fn(fs.mkdirSync), renameSync: vi.fn(fs.renameSync) };
});

function refuse() {
  throw Object.assign(new Error("operation not permitted"), { code: "EPERM" });
}

test.each([
  ["file", renameSync],
  ["lock", mkdirSync],
])("a write waits for a %s that is in use, on Windows alone", async (_, step) => {
  const box = sandbox();
  const file = box.write("a", "old");
  const platform = vi.spyOn(process, "platform", "get").mockReturnValue("linux");
  onTestFinished(() => platform.mockRestore());
  step.mockImplementationOnce(refuse);
  await expect(replaceFile(file, "new")).rejects.toMatchObject({ code: "FILE_UNWRITABLE" });
  platform.mockReturnValue("win32");
  step.mockImplementationOnce(refuse);
  await replaceFile(file, "new");
  expect(box.read("a")).toBe("new");
});
