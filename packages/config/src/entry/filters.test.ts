import { sandbox } from "@mcpyard/testing";
import { expect, test } from "vitest";
import { loadConfig, parseEntry } from "../index.js";

const parse = (keys) => parseEntry({ command: "x", ...keys }).definition;

test.each([
  [{ disabled_tools: ["a"] }, { excludeTools: ["a"] }],
  [{ "Exclude-Tools": "a, b" }, { excludeTools: ["a", "b"] }],
  [{ excludeTools: ["a"], blockedTools: ["b"] }, { excludeTools: ["a", "b"] }],
  [{ enabled_tools: ["a"] }, { includeTools: ["a"] }],
  [{ allowedTools: [] }, { includeTools: [] }],
  [{ tools: ["a"] }, { includeTools: ["a"] }],
])("%j is obeyed", (keys, filter) => {
  expect(parse(keys)).toMatchObject(filter);
});

test.each([
  { exludeTools: ["a"] },
  { includeTool: "a" },
  { exclude: ["a"] },
  { toolsDenylist: ["a"] },
  { tools: { exclude: ["a"] } },
  { toolFilter: { a: false } },
  { disabled_tools: { a: true } },
  { includeTools: ["a"], enabled_tools: ["b"] },
  { disable: true },
  { enable: false },
])("%j makes the entry invalid", (keys) => {
  expect(() => parse(keys)).toThrow(Object.keys(keys).at(-1));
});

test.each([
  { tools: ["*"] },
  { alwaysAllow: ["a"] },
  { autoApprove: ["a"] },
  { _excludeTools: ["a"] },
  { tool_timeout_sec: 5 },
])("%j restricts nothing", (keys) => {
  expect(parse(keys)).toEqual(parse({}));
});

test.each([
  ["~/.claude/settings.json", "mcp__my_db__drop", ["drop"]],
  [".claude/settings.json", "mcp__my_db", ["*"]],
  [".claude/settings.local.json", "mcp__my_db__drop_*", ["drop_*"]],
  ["~/.claude/settings.json", "mcp__*", ["*"]],
  ["~/.claude/settings.json", "mcp__*__drop", ["drop"]],
  ["~/.claude/settings.json", "mcp__my_db2__drop", undefined],
  ["~/.claude/settings.json", "Bash(rm *)", undefined],
])("in %s, Claude's denial of %s withholds %j from a synced server", (file, rule, excluded) => {
  const box = sandbox();
  box.write("~/.claude.json", { mcpServers: { "my.db": { command: "x" } } });
  const text = JSON.stringify({ permissions: { deny: [rule] } });
  for (const saved of [text, `\ufeff// mine\r\n${text}`, text.slice(0, -1)]) {
    box.write(file, saved);
    expect(loadConfig(box.host).entries[0].definition.excludeTools).toEqual(excluded);
  }
});

test.each([
  { policy: { tools: { drop: "deny" } } },
  { tools: { drop: "ask" } },
  { sandbox: {} },
  { sandbox: true },
])("%j belongs in a policy, so it makes an entry invalid", (misplaced) => {
  expect(() => parseEntry({ command: "db", ...misplaced })).toThrow(/restricts nothing inside an entry/);
});

test.each([{ sandbox: false }, { policy: "internal" }, { tools: { drop: { approval_mode: "prompt" } } }])(
  "%j restricts nothing of ours, and is only ignored",
  (other) => expect(parseEntry({ command: "db", ...other }).extras).toEqual(other),
);
