// The bundled CLI gives the SDK a zod that builds schemas late. It must judge every message alike.
import { createRequire } from "node:module";
import { repoRoot, sandbox } from "@mcpyard/testing";
import fc from "fast-check";
import { build } from "rolldown";
import { expect, test } from "vitest";
import { standIns } from "../scripts/bundle/stand-ins.mjs";

async function sdkSchemas(file, plugins) {
  await build({
    cwd: repoRoot,
    input: "@modelcontextprotocol/core",
    platform: "node",
    plugins,
    output: { file, format: "cjs" },
  });
  return createRequire(import.meta.url)(file);
}

const text = { type: "text", text: "a", annotations: { priority: 1, audience: ["user"] } };
const tool = {
  name: "a",
  inputSchema: { type: "object", properties: { a: { type: "string" } }, required: ["a"] },
};
const SAMPLES = [
  {
    jsonrpc: "2.0",
    id: 1,
    method: "tools/call",
    params: { name: "a", arguments: { a: [1] }, _meta: { progressToken: 1 } },
  },
  {
    method: "initialize",
    params: {
      protocolVersion: "1",
      capabilities: { elicitation: {} },
      clientInfo: { name: "a", version: "1" },
    },
  },
  { method: "elicitation/create", params: { message: "a", requestedSchema: tool.inputSchema } },
  { jsonrpc: "2.0", id: "a", error: { code: -1, message: "a" } },
  { content: [text, { type: "image", data: "AAAA", mimeType: "a" }], isError: false },
  { tools: [tool], nextCursor: "a" },
  { contents: [{ uri: "a:b", blob: "AAAA" }] },
];

/** A copy with its `index`th value replaced. */
function damage(sample, index, replacement) {
  let seen = 0;
  return JSON.parse(JSON.stringify(sample, (key, value) => (key && seen++ === index ? replacement : value)));
}

test("every schema of the SDK gives the same verdict and value with the deferred zod", async () => {
  const box = sandbox();
  const [plain, deferred] = [
    await sdkSchemas(box.path("a.cjs"), []),
    await sdkSchemas(box.path("b.cjs"), [standIns]),
  ];
  const names = Object.keys(plain).filter((name) => name.endsWith("Schema"));
  expect(Object.hasOwn(deferred.ToolSchema, "_zod")).toBe(false);
  expect(SAMPLES.every((sample) => names.some((name) => plain[name].safeParse(sample).success))).toBe(true);
  const verdicts = (schemas, value) =>
    JSON.stringify(
      names.map((name) => schemas[name].safeParse(value)).map(({ data, error }) => data ?? error.issues),
    );
  fc.assert(
    fc.property(
      fc.constantFrom(...SAMPLES),
      fc.nat(14),
      fc.option(fc.jsonValue({ maxDepth: 1 }), { nil: undefined }),
      (...how) => {
        expect(verdicts(deferred, damage(...how))).toBe(verdicts(plain, damage(...how)));
      },
    ),
    { numRuns: 60 },
  );
});
