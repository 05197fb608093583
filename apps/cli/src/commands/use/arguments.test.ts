import { stringifyExact } from "@mcpyard/core";
import fc from "fast-check";
import { expect, test } from "vitest";
import { jsonArguments, parseArguments } from "./arguments.js";

const schema = {
  type: "object",
  properties: {
    text: { type: "string" },
    count: { type: "integer" },
    ratio: { type: "number" },
    flag: { type: "boolean" },
    tags: { type: "array", items: { type: "string" } },
    sizes: { type: "array", items: { $ref: "#/$defs/size" } },
    options: { type: "object" },
    limit: { anyOf: [{ type: "integer" }, { type: "null" }] },
    level: { enum: [1, "2"] },
    any: {},
    tree: { $ref: "#/$defs/tree" },
  },
  $defs: { size: { type: "number" }, tree: { type: "array", items: { $ref: "#/$defs/tree" } } },
};
const parse = (...words) => parseArguments(words)(schema);

test.each([
  [["text=007"], { text: "007" }],
  [["text=true"], { text: "true" }],
  [['text={"a":1}'], { text: '{"a":1}' }],
  [["text=a=b"], { text: "a=b" }],
  [["text="], { text: "" }],
  [["count=-3", "ratio=.5", "flag=False"], { count: -3, ratio: 0.5, flag: false }],
  [["tags=a,b"], { tags: ["a,b"] }],
  [["tags=1", "tags=2"], { tags: ["1", "2"] }],
  [['tags=["a","b"]'], { tags: ["a", "b"] }],
  [["sizes=1", "sizes=2.5"], { sizes: [1, 2.5] }],
  [['options={"a":[1]}'], { options: { a: [1] } }],
  [["limit=null"], { limit: null }],
  [["limit=5", "level=1"], { limit: 5, level: 1 }],
  [["level=2"], { level: "2" }],
  [
    ["any=5", "version=1.10", "id=12345678901234567890"],
    { any: 5, version: "1.10", id: "12345678901234567890" },
  ],
  [[' {"text": "12345678901234567890"}'], { text: "12345678901234567890" }],
])("%j is %j", (words, expected) => {
  expect(parse(...words)).toEqual(expected);
});

test.each([
  ["count=12345678901234567890", '{"count":12345678901234567890}'],
  ["ratio=0.12345678901234567890123", '{"ratio":0.12345678901234567890123}'],
  ['{"id": [9007199254740993, 1.0]}', '{"id":[9007199254740993,1.0]}'],
])("%s keeps its digits", (word, sent) => {
  expect(stringifyExact(parse(word))).toBe(sent);
});

test.each([
  [["count=1.5"], "must be a whole number"],
  [["count="], "must be a whole number"],
  [["ratio=0x10"], "must be a number"],
  [["count=1234567890123456789.5"], "must be a whole number"],
  [["flag=yes"], "must be true or false"],
  [["tags=['a']"], "must be a JSON list"],
  [["tree=leaf"], "must be a JSON list"],
  [["options=[]"], "must be a JSON object"],
  [["text=a", "text=b"], "more than once"],
  [["txet=a"], 'no argument "txet"'],
  [["hello"], "is not an argument"],
  [["{text: 1}"], "not valid JSON"],
])("%j is wrong usage", (words, reason) => {
  expect(() => parse(...words)).toThrow(
    expect.objectContaining({ code: "USAGE", message: expect.stringContaining(reason) }),
  );
});

test("__proto__ is an argument like any other", () => {
  expect(JSON.stringify(parse("__proto__=x"))).toBe('{"__proto__":"x"}');
});

test.each(["", "[1]", '// a=b\n{"text": "x"}'])("%j on stdin is never taken for a pair", (text) => {
  expect(() => jsonArguments(text)).toThrow("JSON");
});

test("any value, written as a person would, arrives as that value under its own type", () => {
  const values = fc.oneof(
    fc.tuple(fc.constant("string"), fc.oneof(fc.string({ unit: "binary" }), fc.json())),
    fc.tuple(fc.constant("integer"), fc.maxSafeInteger()),
    fc.tuple(fc.constant("number"), fc.double({ min: 1e-9, max: 1e15, noNaN: true })),
    fc.tuple(fc.constant("boolean"), fc.boolean()),
    fc.tuple(fc.constant("array"), fc.array(fc.oneof(fc.string(), fc.integer()))),
    fc.tuple(
      fc.constant("object"),
      fc.record({ text: fc.string(), count: fc.integer() }, { noNullPrototype: true }),
    ),
  );
  const property = fc.property(values, ([type, value]) => {
    const word = `key=${type === "string" ? value : JSON.stringify(value)}`;
    expect(parseArguments([word])({ properties: { key: { type } } })).toEqual({ key: value });
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
