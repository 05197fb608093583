import fc from "fast-check";
import { expect, test } from "vitest";
import { parseDocument } from "./front-matter.js";

const CLEAN = "---\nname: a\ndescription: Does a\n---\nBody\nMore\n";

test.each([
  ["a byte-order mark", `\uFEFF${CLEAN}`],
  ["CRLF", CLEAN.replaceAll("\n", "\r\n")],
  ["CR", CLEAN.replaceAll("\n", "\r")],
  ["a blank first line", `\n${CLEAN}`],
  ["spaces after the dashes", CLEAN.replaceAll("---", "---  ")],
  ["a blank line before the body", CLEAN.replace("Body", "\nBody")],
])("a file with %s reads like a clean one", (_, text) => {
  expect(parseDocument(text)).toEqual({
    metadata: { name: "a", description: "Does a" },
    body: "Body\nMore\n",
  });
});

test("a file may end right after the closing dashes, or have no front matter", () => {
  expect(parseDocument("---\nname: a\n---")).toEqual({ metadata: { name: "a" }, body: "" });
  expect(parseDocument("---\n---\nBody")).toEqual({ metadata: {}, body: "Body" });
  expect(parseDocument("# Title\n---\n")).toEqual({ metadata: {}, body: "# Title\n---\n" });
});

test("what strict YAML refuses is kept as text, and the other keys keep their types", () => {
  const yaml = [
    "description: Review code: style and tests",
    "  and docs",
    "argument-hint: <file> [mode: a|b]",
    "# A comment",
    "allowed-tools:",
    "\t- Read",
    "\t- Bash(git diff:*)",
    "disable-model-invocation:true",
    "metadata:\u00a0{ owner: me }",
  ];
  expect(parseDocument(`---\n${yaml.join("\n")}\n---\n`)).toEqual({
    metadata: {
      description: "Review code: style and tests and docs",
      "argument-hint": "<file> [mode: a|b]",
      "allowed-tools": ["Read", "Bash(git diff:*)"],
      "disable-model-invocation": true,
      metadata: { owner: "me" },
    },
    body: "",
    warning: "the front matter is not valid YAML; taken as plain text: description, argument-hint",
  });
});

test.each([
  ["---\nallowed-tools: Read\nBody", "no closing"],
  ["---\nallowed-tools: Read\nallowed-tools: Bash\n---\n", '"allowed-tools" twice'],
  ["---\n---\nallowed-tools: Read\n---\n", "opens with two"],
  ["---\n- a list\n---\n", "does not start with"],
])("%j is refused, since a restriction could be lost", (text, reason) => {
  expect(() => parseDocument(text)).toThrow(reason);
});

test("a value that a number would change stays as it was written", () => {
  const yaml = "name: 007\nversion: 1.10\nid: 12345678901234567890\nhash: 1e3\nturns: 3\nheat: -0.5\nnone:";
  expect(parseDocument(`---\n${yaml}\n---\n`).metadata).toEqual({
    name: "007",
    version: "1.10",
    id: "12345678901234567890",
    hash: "1e3",
    turns: 3,
    heat: -0.5,
    none: null,
  });
});

test("a # that begins a word is part of a description, and a plain comment is not", () => {
  const read = (value) => parseDocument(`---\ndescription: ${value}\n---\n`).metadata.description;
  expect(
    ["Posts to #general daily", '"Posts to #general"', "Writes C# code", "Posts # to do"].map(read),
  ).toEqual(["Posts to #general daily", "Posts to #general", "Writes C# code", "Posts"]);
});

test("anchors work, and cannot make the result circular or huge", () => {
  expect(parseDocument("---\na: &x [1]\nb: *x\n---\n").metadata).toEqual({ a: [1], b: [1] });
  const laughs = Array.from({ length: 30 }, (_, n) => `k${n + 1}: &k${n + 1} [*k${n}, *k${n}]`).join("\n");
  for (const yaml of ["a: &a [*a]", `k0: &k0 [1]\n${laughs}`]) {
    expect(JSON.stringify(parseDocument(`---\n${yaml}\n---\n`)).length).toBeLessThan(2_000);
  }
});

test("whatever one value holds, the keys around it survive", () => {
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(..."ab :#[]{}'\"*&|>-,!%@`\\") }), (value) => {
      const { metadata } = parseDocument(`---\nname: a\ndescription: ${value}\nallowed-tools: Read\n---\n`);
      expect(metadata).toMatchObject({ name: "a", "allowed-tools": "Read" });
      expect(metadata).toHaveProperty("description");
    }),
  );
});
