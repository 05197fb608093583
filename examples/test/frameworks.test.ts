import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { freePort, repoRoot, sandbox, startProcess } from "@mcpyard/testing";
import { CLIENT_KINDS, connectClient } from "@mcpyard/testing/mcp-clients";
import { mockHttp } from "@mcpyard/testing/yards";
import { expect, onTestFinished, test } from "vitest";
import { compileExamples } from "./compiled.mjs";
import { mockModel } from "./mock-model.mjs";

const onOpenAi = [
  ["{ anthropic }", "{ openai }"],
  ["@ai-sdk/anthropic", "@ai-sdk/openai"],
  ['anthropic("claude-sonnet-4-5")', 'openai("gpt-5")'],
];
const ownServer = [
  ["createEndpoint(createTimer,", "createEndpoint(createTimer(),"],
  ["./server.ts", "../test/own-server.ts"],
];
const { checked, programOf } = await compileExamples(
  {
    "ai-sdk-openai": ["ai-sdk", ...onOpenAi],
    "express-own": ["express", ...ownServer],
    "fastify-own": ["fastify", ...ownServer],
    "express-unparsed": ["express", ['app.use(express.json({ limit: "4mb" }));', ""]],
    "hono-parsed": [
      "hono",
      ["{ guards }", "{ createEndpoint }"],
      ["createMcpHandler(createTimer)", "createEndpoint(createTimer, { port, token })"],
      ["guards({ port, token }), (c)", "async (c)"],
      ["fetch(c.req.raw)", "fetch(c.req.raw, { parsedBody: await c.req.json().catch(() => undefined) })"],
    ],
    "ai-sdk-6": [
      "ai-sdk",
      ['from "ai"', 'from "ai6"'],
      ["@ai-sdk/anthropic", "anthropic3"],
      ["forAiSdk", "forAiSdk6"],
    ],
    "langchain-openai": [
      "langchain",
      ["ChatAnthropic", "ChatOpenAI"],
      ["@langchain/anthropic", "@langchain/openai"],
      ['"claude-sonnet-4-5"', '"gpt-5", useResponsesApi: true'],
    ],
  },
  { ai6: "npm:ai@6.0.347", anthropic3: "npm:@ai-sdk/anthropic@3.0.146" },
);

test("every example compiles under strict TypeScript, with no cast", () => {
  expect(checked).toMatchObject({ stdout: "", code: 0 });
  const folder = join(repoRoot, "examples/frameworks");
  const sources = readdirSync(folder).filter((file) => file.endsWith(".ts"));
  const codeOf = (file) =>
    readFileSync(join(folder, file), "utf8").replace(/\/\/ (?!@ts-).*|^import .*/gm, "");
  expect(sources.filter((file) => /\b(as|any)\b|@ts-|\w!/.test(codeOf(file)))).toEqual([]);
});

const base64 = (text) => Buffer.from(text, "latin1").toString("base64");
const [PNG, PDF] = [base64("\x89PNG\r\n\x1a\nrest"), base64("%PDF-1.7 rest")];
const text = (value) => ({ type: "text", text: value });
const png = { type: "image", mimeType: "image/png", data: PNG };
const resource = (fields) => ({ type: "resource", resource: { uri: "x://a", ...fields } });
const shownPng = { image: `data:image/png;base64,${PNG}` };
const word = { type: "string" };

/** By tool: what it answers, or else its name and arguments; what the model calls it with; and what the model is then shown. */
const CASES = {
  image: { result: { content: [text("Here:"), png] }, shown: ["Here:", shownPng] },
  mislabelled: { result: { content: [{ ...png, mimeType: "image/jpeg" }] }, shown: [shownPng] },
  fails: { result: { content: [text("No such row")], isError: true }, shown: ["Error: No such row"] },
  "fails with a picture": {
    result: { content: [png], isError: true },
    shown: ["Error: [Left out: image/png of 12 bytes, which cannot be shown here]"],
  },
  throws: { shown: ['Error: "odd" answered with an error: It broke'] },
  audio: {
    result: { content: [{ type: "audio", mimeType: "audio/wav", data: base64("RIFF") }] },
    shown: ["[Left out: audio/wav of 4 bytes, which cannot be shown here]"],
  },
  resources: {
    result: {
      content: [resource({ text: "Notes" }), { type: "resource_link", uri: "x://b", name: "b" }],
    },
    shown: ["[Resource x://a]\nNotes\n[Link to the resource x://b: b]"],
  },
  pdf: {
    result: { content: [resource({ blob: PDF })] },
    shown: ["[Resource x://a]", { document: `data:application/pdf;base64,${PDF}` }],
    inLangChain: ["[Resource x://a]\n[Left out: application/pdf of 13 bytes, which cannot be shown here]"],
  },
  empty: { result: { content: [text("")] }, shown: ["(no output)"] },
  structured: { result: { content: [], structuredContent: { rows: 3 } }, shown: ['{"rows":3}'] },
  "a-b": { shown: ["a-b {}"] },
  a_b: { shown: ["a_b {}"] },
  "files/read.日本": { shown: ["files/read.日本 {}"] },
  ["long".repeat(30)]: { shown: [`${"long".repeat(30)} {}`] },
  choice: {
    schema: { anyOf: [{ properties: { id: word }, required: ["id"] }, { properties: { url: word } }] },
    input: { url: "u" },
    shown: ['choice {"url":"u"}'],
  },
  keys: {
    schema: {
      properties: { $filter: word, "page[size]": { $ref: "#/properties/$filter" }, ids: { type: "array" } },
      required: ["$filter"],
    },
    input: { _filter: "f", page_size_: "9", ids: [1] },
    shown: ['keys {"$filter":"f","page[size]":"9","ids":[1]}'],
  },
  pattern: {
    schema: { properties: { id: { ...word, pattern: "^[\\w\\-\\_]+$" } } },
    input: { id: "a_1" },
    shown: ['pattern {"id":"a_1"}'],
  },
};

async function oddServer() {
  const tools = Object.entries(CASES).map(([name, { schema }]) => ({
    name,
    description: name,
    inputSchema: { type: "object", ...schema },
  }));
  const forItsView = {
    name: "view",
    inputSchema: { type: "object" },
    _meta: { ui: { visibility: ["app"] } },
  };
  const mock = await mockHttp([...tools, forItsView]);
  mock.methods["tools/call"] = ({ name, arguments: args }) => {
    if (name === "throws") throw new Error("It broke");
    return CASES[name].result ?? { content: [text(`${name} ${JSON.stringify(args)}`)] };
  };
  return mock.entry;
}

const everything = { command: join(repoRoot, "node_modules/.bin/mcp-server-everything") };

test.each([
  ["ai-sdk", { marksErrors: true }],
  ["ai-sdk-6", { marksErrors: true }],
  ["ai-sdk-openai", { isOpenAi: true, wrapsErrors: true }],
  ["openai-agents", { isOpenAi: true }],
  ["langchain", {}],
  ["langchain-openai", { isOpenAi: true }],
  ["anthropic", { marksErrors: true }],
])(
  "%s shows its model each kind of tool and result",
  async (name, { marksErrors, wrapsErrors, isOpenAi }) => {
    const box = sandbox();
    const config = box.write("mcp.json", { mcpServers: { odd: await oddServer(), real: everything } });
    const cases = Object.entries(CASES);
    const { origin, seen } = await mockModel((tools) => [
      ...cases.map(([own, { input = {} }], index) => ({
        id: `call_${index}`,
        name: tools.find(({ description }) => description === own).name,
        input,
      })),
      { id: "call_real", name: "mcp__real__get-tiny-image", input: {} },
    ]);
    const env = {
      ...box.env,
      ANTHROPIC_API_KEY: "none",
      ANTHROPIC_BASE_URL: name.startsWith("ai-sdk") ? `${origin}/v1` : origin,
      OPENAI_API_KEY: "none",
      OPENAI_BASE_URL: `${origin}/v1`,
      OPENAI_AGENTS_DISABLE_TRACING: "1",
    };
    const run = await startProcess(process.execPath, [programOf(name), config, "Go"], { cwd: box.cwd, env })
      .done;
    expect(run, run.stderr).toMatchObject({ code: 0, stdout: "Done.\n" });
    // LangChain warns of its own listeners when a turn has over ten calls.
    if (!name.startsWith("langchain")) expect(run.stderr).toBe("");

    const resultOf = (id) => seen.results.find((result) => result.id === `call_${id}`);
    function expected({ shown, inLangChain = shown }) {
      if (wrapsErrors && /^Error/.test(shown[0])) return [JSON.stringify({ error: shown[0] })];
      return name.startsWith("langchain") ? inLangChain : shown;
    }
    expect(cases.map(([own], index) => [own, resultOf(index).parts])).toEqual(
      cases.map(([own, each]) => [own, expected(each)]),
    );
    expect(resultOf("real").parts).toContainEqual({
      image: expect.stringMatching(/^data:image\/png;base64,iVBOR/),
    });
    expect(seen.tools.filter((tool) => tool.name.startsWith("mcp__odd__"))).toHaveLength(cases.length);
    if (marksErrors) {
      const marked = cases.filter((_, index) => resultOf(index).isError).map(([own]) => own);
      expect(marked).toEqual(["fails", "fails with a picture", "throws"]);
    }
    // A strict tool has no optional argument.
    if (isOpenAi) expect(seen.tools.filter(({ strict }) => strict || strict === undefined)).toEqual([]);
  },
);

test.each(["hono", "hono-parsed", "express", "express-unparsed", "express-own", "fastify", "fastify-own"])(
  "%s serves every kind of client behind the guards, beside its own route",
  async (name) => {
    const port = await freePort();
    const env = { ...sandbox().env, MCP_TOKEN: "t0ken" };
    const { child, output } = startProcess(process.execPath, [programOf(name), `${port}`], { env });
    onTestFinished(() => void child.kill());
    await expect.poll(() => output.stdout + output.stderr).toContain("Listening");
    const [url, headers] = [`http://127.0.0.1:${port}/mcp`, { authorization: "Bearer t0ken" }];

    for (const kind of CLIENT_KINDS) {
      const { call } = await connectClient(kind, url, { headers });
      const long = await call("wait", { ms: 1, padding: "é".repeat(500_000) });
      expect(long.content, kind).toEqual([text("Waited 1 ms")]);
      // Only progress that is streamed can end this call.
      const stop = new AbortController();
      const onprogress = () => stop.abort(new Error("Progress came"));
      await expect(call("wait", { ms: 600_000 }, { signal: stop.signal, onprogress })).rejects.toThrow(
        "Progress came",
      );
    }

    async function statusWith(more) {
      const sent = request(url, { method: "POST", headers: { "content-type": "application/json", ...more } });
      const [response] = await once(sent.end('{"jsonrpc":"2.0","id":1,"method":"ping"}'), "response");
      return response.resume().statusCode;
    }
    expect([
      await statusWith({}),
      await statusWith({ authorization: "Bearer wrong" }),
      await statusWith({ ...headers, origin: "http://other.invalid" }),
      await statusWith({ ...headers, host: "other.invalid" }),
    ]).toEqual([401, 401, 403, 403]);
    expect(await (await fetch(new URL("/", url))).text()).toBe("My app");
    expect(output.stderr).toBe("");
  },
);
