// Each limit on a server, just under and far over, through the built CLI with a capped heap.
import { Readable } from "node:stream";
import { sandbox } from "@mcpyard/testing";
import { mockHttp, toolNamed } from "@mcpyard/testing/yards";
import { expect, test } from "vitest";

const MIB = 1 << 20;
const HEAD = '"result":{"content":[],"padding":"';
const PIECE = Buffer.alloc(MIB, "x");

/** Answers a call with as many MiB as its `size` says. */
const STDIO_SERVER = `
const write = (text) => require("node:fs").writeFileSync(1, text);
require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) return;
  const send = (answer) => write(JSON.stringify({ jsonrpc: "2.0", id, ...answer }) + "\\n");
  if (method === "initialize") {
    const serverInfo = { name: "s", version: "1" };
    return send({ result: { protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo } });
  }
  if (method === "tools/list") return send({ result: { tools: [{ name: "echo", inputSchema: { type: "object" } }] } });
  if (method !== "tools/call") return send({ error: { code: -32601, message: "Unknown" } });
  write('{"jsonrpc":"2.0",${HEAD}');
  const piece = Buffer.alloc(${MIB}, "x");
  for (let left = params.arguments.size; left > 0; left--) write(piece);
  write('"},"id":' + id + "}\\n");
});`;

function run(entry, args, { heapMb = 64, env = {} } = {}) {
  const box = sandbox();
  box.write(box.userConfig, { mcpServers: { s: entry } });
  return box.run(args, { env: { ...box.env, ...env, NODE_OPTIONS: `--max-old-space-size=${heapMb}` } });
}

async function answeringWith(type) {
  if (type === "stdio") return { command: process.execPath, args: ["-e", STDIO_SERVER] };
  const mock = await mockHttp();
  const [before, after] = type === "text/event-stream" ? ["data: ", "\n\n"] : ["", ""];
  mock.intercept = (_, response, { id, method, params }) => {
    if (method !== "tools/call") return false;
    const pieces = Array(params.arguments.size).fill(PIECE);
    const body = [`${before}{"jsonrpc":"2.0","id":${id},${HEAD}`, ...pieces, `"}}${after}`];
    return Readable.from(body).pipe(response.writeHead(200, { "content-type": type }));
  };
  return mock.entry;
}

test.each(["stdio", "application/json", "text/event-stream"])("one message, as %s", async (type) => {
  const entry = await answeringWith(type);
  const under = await run(entry, ["call", "s", "echo", "size=63"], { heapMb: 320 });
  const over = await run(entry, ["call", "s", "echo", "size=640"]);
  expect(under).toMatchObject({ code: 0, stderr: "" });
  expect(over).toMatchObject({ code: 1, stderr: expect.stringContaining("limit of 64 MiB") });
});

test("the pages of a listing", async () => {
  async function list(pages) {
    const mock = await mockHttp();
    mock.methods["tools/list"] = ({ cursor = "1" }) => ({
      tools: [toolNamed(`t${cursor}`)],
      nextCursor: Number(cursor) < pages ? `${Number(cursor) + 1}` : undefined,
    });
    return run(mock.entry, ["tools", "s", "--json"]);
  }
  const [under, over] = await Promise.all([list(1_000), list(Infinity)]);
  expect(JSON.parse(under.stdout)).toHaveLength(1_000);
  expect(over).toMatchObject({ code: 1, stderr: expect.stringContaining("limit of 1000 pages") });
});

test("the time for a helper, a start and a call", async () => {
  const [mock, slow] = [await mockHttp(), await mockHttp()];
  slow.methods["tools/call"] = () => new Promise(() => {});
  const call = ["call", "s", "echo"];
  const results = await Promise.all([
    run({ ...mock.entry, headersHelper: "sleep 7; echo {}" }, call),
    run({ ...mock.entry, headersHelper: "sleep 1000" }, call),
    run({ command: "sleep", args: ["1000"] }, call, { env: { MCPYARD_START_TIMEOUT_MS: "4000" } }),
    run({ ...slow.entry, timeout: 1_000 }, call),
  ]);
  expect(results.map(({ code, stdout, stderr }) => [code, stdout + stderr])).toEqual([
    [0, "called echo"],
    [1, expect.stringContaining("limit of 10 s")],
    [1, expect.stringContaining("did not start within 4 s")],
    [1, expect.stringContaining("did not answer within 1 s")],
  ]);
});
