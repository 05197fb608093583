import fc from "fast-check";
import { expect, test } from "vitest";
import { ExactNumber, parseExact, stringifyExact } from "./exact-json.js";

test.each([
  "9007199254740993",
  "-18446744073709551615",
  "0.1234567890123456789012345",
  "1e400",
  "1e-400",
  "123456789012345678901234567890.5",
])("%s keeps its digits, wherever it is copied to", (digits) => {
  const { id } = parseExact(`{"id": ${digits}}`);
  expect(id).toEqual(new ExactNumber(digits));
  expect(stringifyExact({ moved: [id] })).toBe(`{"moved":[${digits}]}`);
  expect(stringifyExact(parseExact(digits))).toBe(digits);
});

test("a number that is only spelt in another way is an ordinary number, and is written as it came", () => {
  const text = '{"a":1.0,"b":[1.10,1E3,-0,0.10000000000000001],"__proto__":2.50}';
  const value = parseExact(text);
  expect(value).toEqual(JSON.parse(text));
  expect(stringifyExact(value)).toBe(text);
  expect(JSON.stringify(value)).toBe(JSON.stringify(JSON.parse(text)));
  value.a = 2;
  expect(stringifyExact(value)).toMatch(/^\{"a":2,/);
});

test("text inside strings stays, and what is not JSON is refused", () => {
  const text = String.raw`["\\",1.0,"\":1.0,[9007199254740993",{"toJSON":1.0}]`;
  expect(stringifyExact(parseExact(text))).toBe(text);
  for (const bad of ["{1.0: 1.0}", "[01.0]", "[1.0", '["a, 1.0]']) expect(() => parseExact(bad)).toThrow();
  expect(() => new ExactNumber('1,"admin":true')).toThrow();
});

test("a long string of escapes and deep nesting are read", () => {
  expect(parseExact(`["${'\\"'.repeat(2e6)}",1.0]`)[1]).toBe(1);
  expect(parseExact(`${"[".repeat(20_000)}1.0${"]".repeat(20_000)}`)).toHaveLength(1);
});

test("any JSON is written back as it was read", () => {
  const number = fc.stringMatching(/^-?(0|[1-9]\d{0,25})(\.\d{1,25})?([eE][+-]?\d{1,3})?$/);
  const string = fc.string().map((text) => JSON.stringify(text));
  const { json } = fc.letrec((tie) => ({
    json: fc.oneof({ maxDepth: 4 }, number, string, tie("list"), tie("object")),
    list: fc.array(tie("json"), { maxLength: 4 }).map((items) => `[${items}]`),
    object: fc
      .array(tie("json"), { maxLength: 4 })
      .map((items) => `{${items.map((item, index) => `"k${index}":${item}`)}}`),
  }));
  const holds = (text) => void expect(stringifyExact(parseExact(`[${text}]`))).toBe(`[${text}]`);
  fc.assert(fc.property(json, holds), { seed: 1, numRuns: 500 });
});
