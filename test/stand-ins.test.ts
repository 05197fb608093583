// The bundled CLI gives the SDK a zod that builds schemas late, and compiles those in much use. It must judge every message alike.

import { createRequire } from "node:module";
import { setImmediate } from "node:timers/promises";
import { repoRoot, sandbox } from "@mcpyard/testing";
import fc from "fast-check";
import { build } from "rolldown";
import { expect, test } from "vitest";
import { standIns } from "../scripts/bundle/stand-ins.mjs";

async function bundled(input, file, plugins) {
  await build({
    cwd: repoRoot,
    input,
    platform: "node",
    plugins,
    output: { file, format: "cjs", codeSplitting: false },
  });
  return createRequire(import.meta.url)(file);
}

/** The SDK's package as it is published, and as the CLI has it. */
async function bothBuilds(name) {
  const [box, input] = [sandbox(), `@modelcontextprotocol/${name}`];
  // The deferred validator is loaded from beside the bundle.
  await bundled("@modelcontextprotocol/server/validators/ajv", box.path("validator.cjs"), []);
  const external = {
    name: "external",
    resolveId: (id) => (id === "./validator.cjs" ? { id, external: "absolute" } : null),
  };
  return [
    await bundled(input, box.path("a.cjs"), []),
    await bundled(input, box.path("b.cjs"), [standIns, external]),
  ];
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

const damaged = fc
  .tuple(
    fc.constantFrom(...SAMPLES),
    fc.nat(14),
    fc.option(fc.jsonValue({ maxDepth: 1 }), { nil: undefined }),
  )
  .map((how) => damage(...how));

/** Both before the schemas are compiled, and after enough uses that they are. */
async function expectAlike(actual, expected) {
  const alike = fc.property(damaged, (value) => void expect(actual(value)).toBe(expected(value)));
  fc.assert(alike, { numRuns: 40 });
  for (let use = 0; use < 60; use++) actual(undefined);
  await setImmediate();
  fc.assert(alike, { numRuns: 60, examples: SAMPLES.map((sample) => [sample]) });
}

test("every schema of the SDK's core gives the same verdict and value with the deferred zod", async () => {
  const [plain, deferred] = await bothBuilds("core");
  const names = Object.keys(plain).filter((name) => name.endsWith("Schema"));
  expect(Object.hasOwn(deferred.ToolSchema, "_zod")).toBe(false);
  expect(SAMPLES.every((sample) => names.some((name) => plain[name].safeParse(sample).success))).toBe(true);
  const verdicts = (schemas, value) =>
    JSON.stringify(
      names.map((name) => schemas[name].safeParse(value)).map(({ data, error }) => data ?? error.issues),
    );
  await expectAlike(
    (value) => verdicts(deferred, value),
    (value) => verdicts(plain, value),
  );
  // Only a compiled schema leaves the reason for later.
  expect(Object.hasOwn(deferred.JSONRPCRequestSchema.safeParse({}), "error")).toBe(false);
});

test.each(["server", "client"])("so does every check of its %s package", async (name) => {
  const [plain, deferred] = await bothBuilds(name);
  const verdicts = (sdk, value) =>
    JSON.stringify([
      Object.entries(sdk.specTypeSchemas).map(([type, schema]) => [
        type,
        schema["~standard"].validate(value),
      ]),
      Object.keys(sdk).flatMap((key) => (/^isJSONRPC/.test(key) ? sdk[key](value) : [])),
    ]);
  expect(Object.keys(plain.specTypeSchemas).length).toBeGreaterThan(100);
  expect(Object.hasOwn(deferred.specTypeSchemas.Tool, "_zod")).toBe(false);
  await expectAlike(
    (value) => verdicts(deferred, value),
    (value) => verdicts(plain, value),
  );
});

// Each era's own schemas, and the validator, are reached only through a conversation.
test.each(["legacy", { pin: "2026-07-28" }])(
  "a client and a server in mode %j say the same to each other",
  async (mode) => {
    const [servers, clients] = [await bothBuilds("server"), await bothBuilds("client")];
    const results = fc
      .sample(damaged, 40)
      .concat(
        SAMPLES,
        { content: [], structuredContent: { a: 1 } },
        { content: [], structuredContent: { a: "a" } },
      );
    async function converse(serverSdk, clientSdk) {
      const handler = serverSdk.createMcpHandler(() => {
        const instance = new serverSdk.McpServer(
          { name: "s", version: "1" },
          { capabilities: { tools: {} } },
        );
        instance.server.setRequestHandler("tools/list", () => ({
          tools: [{ ...tool, outputSchema: tool.inputSchema }],
        }));
        instance.server.setRequestHandler("tools/call", ({ params }) => results[params.arguments.index]);
        return instance;
      });
      const client = new clientSdk.Client({ name: "c", version: "1" }, { versionNegotiation: { mode } });
      const fetch = (url, init) => handler.fetch(new Request(url, init));
      await client.connect(
        new clientSdk.StreamableHTTPClientTransport(new URL("http://localhost/mcp"), { fetch }),
      );
      const said = [await client.listTools()];
      for (const index of results.keys())
        said.push(await client.callTool({ name: "a", arguments: { index } }).catch(String));
      await client.close();
      return said;
    }
    const plain = await converse(servers[0], clients[0]);
    expect(plain.slice(-2)).toMatchObject([
      expect.stringContaining("must be string"),
      { structuredContent: { a: "a" } },
    ]);
    expect(await converse(servers[1], clients[1])).toEqual(plain);
  },
);
