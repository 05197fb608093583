import { mkdirSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { createSandbox } from "@mcpyard/testing";
import { afterAll, expect, test } from "vitest";
import { rootsOf } from "./roots.js";

const box = createSandbox();
afterAll(() => box.dispose());
const [notes, code, gone] = [box.path("notes"), box.path("code"), box.path("gone")];
for (const folder of [notes, code]) mkdirSync(folder);

function foldersFor([command, ...args]) {
  const resolved = { asked: { type: "stdio", command, args }, cwd: box.cwd };
  const target = { server: { projectRoot: box.cwd }, resolved, settings: { host: { home: box.home } } };
  return rootsOf(target).map(({ uri }) => fileURLToPath(uri));
}

test.each([
  ["none", ["node", "files.js", "--db", box.path("new.sqlite")], [box.cwd]],
  ["a missing one last", ["node", "files.js", notes, gone], [notes, gone]],
  ["only a missing one", ["node", "files.js", gone], [gone]],
  ["one before a flag", ["node", "files.js", notes, "--read-only"], [notes]],
  ["one as a flag's value", ["node", "files.js", `--root=${notes}`, "--port", "1"], [notes]],
  ["a relative one", ["npx", "-y", "files", "notes"], [notes]],
  ["the runner's own", ["uv", "--directory", code, "run", "files", "--directory", notes], [notes]],
])("roots are the folders in args: %s", (_, words, folders) => {
  expect(foldersFor(words)).toEqual(folders);
});
