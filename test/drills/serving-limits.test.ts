// Each limit of the in-tree servers, just under it and far over it, in a process with a small heap.
import { once } from "node:events";
import { truncateSync } from "node:fs";
import { createServer, request } from "node:http";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { sandbox } from "@mcpyard/testing";
import { message, post, rpc } from "@mcpyard/testing/mcp-requests";
import { skillText, startOnHttp } from "@mcpyard/testing/serving";
import { expect, onTestFinished, test } from "vitest";

const MIB = 1024 * 1024;
const heap = (megabytes) => ({ env: { NODE_OPTIONS: `--max-old-space-size=${megabytes}` } });
const padded = { name: "list_skills", arguments: { padding: "x".repeat(16 * MIB - 1024) } };
const callTool = async (url, name, args = {}) =>
  (await rpc(url, "modern", "tools/call", { name, arguments: args })).result;

function* mebibytes(count) {
  const block = Buffer.alloc(MIB, "x");
  for (let sent = 0; sent < count; sent++) yield block;
}

test("an HTTP body is served up to 16 MiB, and a gibibyte is cut off", async () => {
  const { url } = await startOnHttp(sandbox(), ["skills"], heap(96));
  expect((await rpc(url, "modern", "tools/call", padded)).result.structuredContent.skills).toEqual([]);

  const { method, headers } = post("modern", "tools/list");
  const upload = request(url, { method, headers });
  const answered = once(upload, "response");
  const sending = pipeline(Readable.from(mebibytes(1024)), upload).catch(() => {});
  expect((await answered)[0].statusCode).toBe(413);
  upload.destroy();
  await sending;
  expect((await rpc(url, "modern", "tools/list")).status).toBe(200);
});

test("a line on stdio is served up to 16 MiB, and a far longer one costs only itself", async () => {
  const { child, done } = sandbox().start(["skills"], heap(96));
  const line = (...parts) => `${JSON.stringify(message("modern", ...parts))}\n`;
  function* input() {
    yield line("tools/call", padded);
    yield* mebibytes(200);
    yield `\n${line("tools/list", {}, { id: 2 })}`;
  }
  await pipeline(Readable.from(input()), child.stdin);
  const { stdout, code } = await done;
  const answers = stdout
    .trim()
    .split("\n")
    .map((text) => JSON.parse(text));
  expect(code).toBe(0);
  expect(answers.flatMap(({ id, result }) => (result ? id : [])).sort()).toEqual([1, 2]);
  expect(answers.flatMap(({ error }) => error?.message ?? [])).toEqual([
    expect.stringContaining("limit of 16 MiB"),
  ]);
});

test("a passthrough response comes back up to 64 MiB, and an endless one fails that call alone", async () => {
  const service = createServer(({ url }, response) => {
    pipeline(Readable.from(mebibytes(Number(url.slice(1)))), response).catch(() => {});
  }).listen(0, "127.0.0.1");
  await once(service, "listening");
  onTestFinished(() => service.close().closeAllConnections());
  const tool = {
    name: "get",
    method: "GET",
    inputSchema: { type: "object" },
    url: `http://127.0.0.1:${service.address().port}/{size}`,
  };
  const { url } = await startOnHttp(sandbox(), ["passthrough", "--tool", JSON.stringify(tool)], heap(320));
  expect(await callTool(url, "get", { size: "Infinity" })).toMatchObject({
    isError: true,
    content: [{ text: expect.stringContaining("limit of 64 MiB") }],
  });
  expect((await callTool(url, "get", { size: 64 })).content[0].text.length).toBe(64 * MIB);
});

test("a skill is served up to 512 files, 16 MiB and its front matter's limit, and one far over is reported", async () => {
  const box = sandbox();
  const skill = (name, more) => box.write(`skills/${name}/SKILL.md`, skillText(name, "Do it.\n", more));
  const keys = (count) => Array.from({ length: count }, (_, n) => `key-${n}: some value\n`).join("");
  for (const name of ["full", "many", "large"]) skill(name);
  for (let n = 0; n < 511; n++) box.write(`skills/full/${n}.txt`, "x".repeat(32 * 1024));
  for (let n = 0; n < 5_000; n++) box.write(`skills/many/${n}.txt`, "");
  truncateSync(box.write("skills/large/data.bin", ""), 4096 * MIB);
  skill("keyed", keys(3_000));
  skill("overkeyed", keys(500_000));

  const { url } = await startOnHttp(box, ["skills", "--skill-dir", "skills"], heap(160));
  const { problems } = (await callTool(url, "reload")).structuredContent;
  expect(problems.map(({ path, message }) => `${path.split("/").at(-2)}: ${message}`)).toEqual([
    "large: the skill is over the limit of 512 files or 16 MiB",
    "many: the skill is over the limit of 512 files or 16 MiB",
    "overkeyed: the front matter is over the limit of 65536 characters",
  ]);
  const read = async (slug) => (await callTool(url, "read_skill", { slug })).structuredContent;
  expect((await read("keyed")).metadata["key-2999"]).toBe("some value");
  const uris = (await read("full")).files.map(({ uri }) => uri);
  const { files } = (await callTool(url, "read_skill_files", { uris })).structuredContent;
  expect(files.map(({ text }) => text.length)).toEqual(Array(511).fill(32 * 1024));
});

const strings = { type: "object", properties: { args: { type: "array", items: { type: "string" } } } };

test.each([
  [
    "passthrough",
    `--tool=${JSON.stringify({ name: "spawn", inputSchema: strings, url: "http://127.0.0.1:1/" })}`,
  ],
  ["harness", "--no-auth"],
])("%s refuses a million wrong items in a few words", async (...args) => {
  const { url } = await startOnHttp(sandbox(), args, heap(96));
  const { content } = await callTool(url, "spawn", { args: Array(1_000_000).fill(1) });
  expect(content[0].text).toMatch(/^Invalid arguments.{0,300}$/s);
});
