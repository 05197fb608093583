import { expect, test } from "vitest";
import { schemaCompiler } from "./validator.js";

const toolOf = (schema) => ({ name: "t", inputSchema: { type: "object", ...schema } });
const pair = [{ type: "string", format: "date" }, { type: "number" }];

test.each([
  [undefined, { prefixItems: pair }],
  ["https://json-schema.org/draft/2019-09/schema", { items: pair }],
  ["http://json-schema.org/draft-07/schema#", { items: pair }],
])("a schema is read in its dialect: %s", ($schema, a) => {
  const validate = schemaCompiler()(toolOf({ $schema, properties: { a } }));
  expect(validate({ a: ["2026-01-02", 1] })).toBeUndefined();
  expect(validate({ a: ["soon", "x"] })).toBe('data/a/0 must match format "date"');
});

test("two schemas with one $id each keep their own rules", () => {
  const compile = schemaCompiler();
  const validators = ["a", "b"].map((key) => compile(toolOf({ $id: "urn:x:same", required: [key] })));
  expect(validators.map((validate) => validate({ a: 1 }))).toEqual([
    undefined,
    expect.stringContaining("'b'"),
  ]);
});

test.each([{ $schema: "urn:x:other" }, { $async: true }])("%j is refused", (schema) => {
  expect(() => schemaCompiler()(toolOf(schema))).toThrow(Object.keys(schema)[0]);
});
