import { sandbox } from "@mcpyard/testing";
import { expect, test } from "vitest";

const bridge = { command: "mcpyard", args: ["gateway", "--only", "fs", "--no-prefix"] };
const direct = { command: "fs-server" };

test.each([
  ["a bridge", () => ({ mcpServers: { files: bridge } }), true],
  ["a local bridge", (cwd) => ({ projects: { [cwd]: { mcpServers: { files: bridge } } } }), true],
  [
    "a bridge that is spelled with escapes",
    () => JSON.stringify({ mcpServers: { files: bridge } }).replace("no-prefix", "no\\u002dprefix"),
    true,
  ],
  ["a direct entry", () => ({ mcpServers: { files: direct } }), false],
])("remove, where Claude Code has %s", async (_, state, warns) => {
  const box = sandbox();
  box.write(box.userConfig, { mcpServers: { fs: direct } });
  box.write("~/.claude.json", state(box.cwd));
  const { code, stderr } = await box.run(["remove", "fs"]);
  expect(code).toBe(0);
  expect(stderr.includes('"files" in Claude Code is a bridge to it')).toBe(warns);
});
