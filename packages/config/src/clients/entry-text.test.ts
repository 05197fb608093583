import { quietly } from "@mcpyard/core";
import fc from "fast-check";
import { parse } from "smol-toml";
import { expect, test } from "vitest";
import { entryTexts } from "./entry-text.js";

const PIECES = [
  '[s.a]\ncommand = "old" # note',
  "  [s.a.env]\nX = '#]'",
  '[s."a".tools.t]\n\'k=\' = """a\\"""b""""',
  '[ s . "b" ]\nargs = [\n["a"], # ]\n]',
  "[s]",
  'a = { command = "old" }',
  "a.command = 'old'",
  "s.a.args = ['''\n[s.b]''']",
  'text = """\n[s.a]\n"""',
  "[[other]]",
  "# note",
  "",
];

test("in any TOML, one entry is replaced, nothing else changes, and its pieces give the text back", () => {
  let [edits, scattered] = [0, 0];
  const path = ["s", "a"];
  const entry = { command: "new", env: { A: "1" } };
  fc.assert(
    fc.property(fc.shuffledSubarray(PIECES), fc.constantFrom("\n", "\r\n"), (lines, newline) => {
      const text = lines.join("\n").replaceAll("\n", newline);
      const before = quietly(() => parse(text));
      if (!before?.s?.a) return;
      const pieces = entryTexts("codex", text, "x").piecesOf(path);
      const edited = entryTexts("codex", text, "x").replace([{ path, entry }]);
      expect(parse(edited)).toEqual({ ...before, s: { ...before.s, a: entry } });
      expect(entryTexts("codex", edited, "x").replace([{ path, pieces }])).toBe(text);
      edits++;
      if (pieces.length > 1) scattered++;
    }),
    { numRuns: 600, seed: 1 },
  );
  expect([edits > 100, scattered > 20]).toEqual([true, true]);
});
