import { Namer } from "@mcpyard/core/names";
import fc from "fast-check";
import { expect, test } from "vitest";

const namer = new Namer({});
const piece = fc.constantFrom("a", "b", "_", "__", ".", "-", " ", "é", "😀", "_0123abcd", "x".repeat(30));
const part = fc.oneof(
  fc.string({ unit: piece, minLength: 1, maxLength: 5 }),
  fc.string({ unit: "binary", minLength: 1 }),
);
const pairs = fc.uniqueArray(fc.tuple(part, part), {
  selector: (pair) => JSON.stringify(pair),
  maxLength: 30,
});

test("ordinary names are joined as they are", () => {
  expect(namer.nameAll([["my_fs", "read-file"]])).toEqual(["mcp__my_fs__read-file"]);
});

test("names are legal, unique and within the limit, and depend on nothing but their own pair", () => {
  const limits = fc.record({
    namePrefix: fc.constantFrom("", "mcp__"),
    maxNameLength: fc.integer({ min: 25, max: 64 }),
  });
  fc.assert(
    fc.property(pairs, limits, (all, options) => {
      const limited = new Namer(options);
      const names = limited.nameAll(all);
      expect(new Set(names).size).toBe(all.length);
      expect(limited.nameAll(all.toReversed()).toReversed()).toEqual(names);
      all.forEach((pair, index) => {
        expect(names[index]).toMatch(new RegExp(`^[A-Za-z0-9_-]{1,${options.maxNameLength}}$`));
        expect(limited.nameAll([pair])).toEqual([names[index]]);
        expect(limited.mayBeOf(pair[0], names[index])).toBe(true);
      });
    }),
  );
});

test("a server cannot take another's shortened name by copying it", () => {
  const [shortened] = namer.nameAll([["a.b", "t"]]);
  const names = namer.nameAll([
    ["a.b", "t"],
    ["a_b", shortened.replace("mcp__a_b__", "")],
  ]);
  expect(names[0]).toBe(shortened);
  expect(names[1]).not.toBe(shortened);
});

test("two pairs whose hashes collide both get new names", () => {
  const colliding = [81576, 180382].map((suffix) => ["s", `${"t".repeat(60)}${suffix}`]);
  const [contested, again] = colliding.map((pair) => namer.nameAll([pair])[0]);
  expect(again).toBe(contested);
  expect(new Set([contested, ...namer.nameAll(colliding)]).size).toBe(3);
});
