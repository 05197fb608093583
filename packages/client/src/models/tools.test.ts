import { sandbox } from "@mcpyard/testing";
import { mockHttp, yardOf } from "@mcpyard/testing/yards";
import { Ajv } from "@modelcontextprotocol/client/validators/ajv";
import { expect, test } from "vitest";
import { fitTool, forOpenAiAgents, modelTools } from "./index.js";

const word = { type: "string" };
const fitted = (schema) =>
  fitTool({
    name: "t",
    description: "",
    inputSchema: { type: "object", ...schema },
    handler: (args) => args,
  });

test("a union offers the arguments of every branch, and needs those that all need", () => {
  const branch = (kind, key) => ({
    properties: { kind: { const: kind }, [key]: word },
    required: ["kind", key],
  });
  const { schema } = fitted({
    oneOf: [branch("a", "x"), { $ref: "#/$defs/b" }],
    $defs: { b: branch("b", "y") },
  });
  expect(schema).toMatchObject({
    properties: { kind: { anyOf: [{ const: "a" }, { const: "b" }] }, x: word, y: word },
    required: ["kind"],
    description: expect.stringContaining('"oneOf"'),
  });
  expect(schema).not.toHaveProperty("oneOf");
});

test("references still lead to their targets, also in a circle", () => {
  const node = { properties: { name: word, next: { $ref: "#/allOf/0/properties/a%20b" } } };
  const { schema } = fitted({ allOf: [{ properties: { "a b": node } }, { $ref: "#" }] });
  const isValid = new Ajv({ strict: false }).compile(schema);
  expect(["x", 1].map((name) => isValid({ a_b: { next: { next: { name } } } }))).toEqual([true, false]);
});

test("a renamed argument takes no other's name, and the server gets its own", async () => {
  const names = ["a b", "a/b", "a_b", "a_b_5", "é".repeat(70), "__proto__"];
  const { schema, call } = fitted({ properties: Object.fromEntries(names.map((name) => [name, word])) });
  const offered = Object.keys(schema.properties);
  expect(offered.filter((name) => /^[\w.-]{1,64}$/.test(name))).toHaveLength(names.length);
  const sent = await call(Object.fromEntries(offered.map((name, index) => [name, index])));
  expect(Object.entries(sent)).toEqual(names.map((name, index) => [name, index]));
});

test("an ordinary schema stays as it is, and so does data that looks like a schema", () => {
  const properties = {
    default: { type: "array", items: word },
    b: { default: { type: "array", pattern: "(" } },
  };
  const schema = { type: "object", properties, required: ["b"], additionalProperties: false };
  expect(fitted(schema).schema).toEqual(schema);
});

test("a call passes the chain as its caller, can be cancelled, and never rejects", async () => {
  const mock = await mockHttp();
  const yard = await yardOf(sandbox(), { s: mock.entry });
  const calls = [];
  yard.use((call, next) => calls.push([call.caller.name, `${call.arguments.id}`]) && next());
  const [{ invoke }] = forOpenAiAgents(await modelTools(yard, { call: { caller: "u1" } }));
  expect(await invoke({}, '{"id":9007199254740993}')).toBe("called echo");
  expect(await invoke({}, "{")).toMatch(/^Error: The arguments are not JSON/);
  expect(await invoke({}, "[]")).toBe("Error: The arguments must be a JSON object");
  expect(calls).toEqual([["u1", "9007199254740993"]]);

  const stop = new AbortController();
  mock.methods["tools/call"] = () => new Promise(() => stop.abort());
  expect(await invoke({}, "", { signal: stop.signal })).toBe("Error: The call was cancelled");
});

test("a caller's model learns nothing of a tool that is denied to that caller", async () => {
  const box = sandbox();
  const mock = await mockHttp();
  const yard = await yardOf(box, { s: mock.entry });
  const namesFor = async (caller) => (await modelTools(yard, { call: { caller } })).map(({ name }) => name);
  const callers = { ann: { policy: { s: { tools: { echo: "deny" } } } } };
  box.write(box.userConfig, { ...JSON.parse(box.read(box.userConfig)), callers });
  await yard.reload();
  expect(await namesFor("bob")).toContain("mcp__s__echo");
  expect(await namesFor("ann")).not.toContain("mcp__s__echo");
});
