import { errorCode } from "@mcpyard/core";
import fc from "fast-check";
import { parse } from "smol-toml";
import { expect, test } from "vitest";
import { setTables } from "./toml-file.js";

const PIECES = [
  '[s.a]\ncommand = "old" # note',
  "[s.a.env]\nX = '#'",
  '[ s . "b" ]\nargs = [\n["a"]\n]',
  "[s]",
  'a = { command = "old" }',
  "a.command = 'old'",
  'text = """\n[s.a]\n"""',
  "[[other]]",
  "# note",
  "",
];

test("an edit of any TOML changes that one server and keeps the comments, or is refused", () => {
  let edits = 0;
  fc.assert(
    fc.property(fc.shuffledSubarray(PIECES), (pieces) => {
      const text = pieces.join("\n");
      let before: ReturnType<typeof parse>;
      try {
        before = parse(text);
      } catch {
        return;
      }
      let edited: string;
      try {
        edited = setTables(text, "x", ["s"], { a: { command: "new" } });
      } catch (error) {
        return void expect(errorCode(error)).toBe("CONFIG_SHAPE");
      }
      edits++;
      expect(parse(edited)).toEqual({ ...before, s: { ...before.s, a: { command: "new" } } });
      expect(edited.match(/# note/g)).toEqual(text.match(/# note/g));
    }),
    { numRuns: 300 },
  );
  expect(edits).toBeGreaterThan(100);
});
