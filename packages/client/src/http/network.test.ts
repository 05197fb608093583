// What `fetch` and the SDK's transport do for a direct client must hold on our own way to a server too.
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { brotliCompressSync, constants, createGzip, deflateSync, gzipSync } from "node:zlib";
import { sandbox } from "@mcpyard/testing";
import { textOf } from "@mcpyard/testing/upstreams";
import { mockHttp, yardOf } from "@mcpyard/testing/yards";
import timers from "undici/lib/util/timers.js";
import { describe, expect, test } from "vitest";

const SSE = { "content-type": "text/event-stream" };
const JSON_TYPE = { "content-type": "application/json" };
const answer = (id, text = "é done") =>
  JSON.stringify({ jsonrpc: "2.0", id, result: { content: [{ type: "text", text }] } });

describe.each([
  ["by default", {}],
  ["through a host's fetch", { fetch }],
])("%s", (_, options) => {
  async function setUp(onCall, more = {}) {
    const mock = await mockHttp();
    mock.intercept = (request, response, { id, method }) =>
      method === "tools/call" ? onCall(response, id, request) !== false : more.intercept?.(request, response);
    const yard = await yardOf(
      sandbox(),
      { s: { ...mock.entry, ...more.entry } },
      { ...options, ...more.options },
    );
    const call = (how?) =>
      yard
        .connection("s")
        .callTool("echo", {}, how)
        .then(textOf, (error) => error.code);
    return { mock, yard, call };
  }

  test.each([
    ["gzip", gzipSync],
    ["deflate", deflateSync],
    ["br", brotliCompressSync],
    ["gzip, br", (text) => brotliCompressSync(gzipSync(text))],
    ["x-gzip", gzipSync],
    ...["identity", "UTF-8", "none"].map((name) => [name, (text) => text]),
  ])("a body in %s is read", async (encoding, encode) => {
    const { call } = await setUp((to, id) =>
      to.writeHead(200, { ...JSON_TYPE, "content-encoding": encoding }).end(encode(answer(id))),
    );
    expect(await call()).toBe("é done");
  });

  test("a compressed stream's answer comes before its end", async () => {
    const { call } = await setUp((to, id) => {
      const gzip = createGzip({ flush: constants.Z_SYNC_FLUSH });
      gzip.pipe(to.writeHead(200, { ...SSE, "content-encoding": "gzip" }));
      gzip.write(`data: ${answer(id)}\n\n`);
    });
    expect(await call()).toBe("é done");
  });

  test("the limit is on what a body decompresses to", async () => {
    const bomb = gzipSync(Buffer.alloc(50e6, " "));
    const send = (to) => to.writeHead(200, { ...JSON_TYPE, "content-encoding": "gzip" }).end(bomb);
    const { call } = await setUp(send, { options: { maxMessageBytes: 1e6 } });
    expect(await call()).toBe("LIMIT_EXCEEDED");
  });

  test.each([
    [
      "early hints",
      (to, id) =>
        to.writeEarlyHints({ link: "</a>; rel=preload" }, () => to.writeHead(200, JSON_TYPE).end(answer(id))),
    ],
    ["a byte-order mark", (to, id) => to.writeHead(200, JSON_TYPE).end(`\uFEFF${answer(id)}`)],
    [
      "events with CRLF",
      (to, id) => to.writeHead(200, SSE).end(`\uFEFFevent: message\r\ndata: ${answer(id)}\r\n\r\n`),
    ],
    [
      "data on several lines",
      (to, id) => to.writeHead(200, SSE).end(`data:${answer(id).replace(",", ",\ndata: ")}\n\n`),
    ],
    [
      "other events first",
      (to, id) =>
        to
          .writeHead(200, SSE)
          .end(`: hi\n\nevent: ping\ndata: ${answer(id, "no")}\n\ndata: ${answer(id)}\n\n`),
    ],
    [
      "a byte at a time",
      async (to, id) => {
        to.writeHead(200, SSE);
        for (const byte of Buffer.from(`data: ${answer(id)}\n\n`))
          await new Promise((sent) => to.write(Buffer.of(byte), sent));
        to.end();
      },
    ],
  ])("%s do no harm", async (_, send) => {
    expect(await (await setUp(send)).call()).toBe("é done");
  });

  test.each([JSON_TYPE, SSE])("a large answer in %j comes whole", async (type) => {
    const text = "é".repeat(3e6);
    const { call } = await setUp((to, id) =>
      to.writeHead(200, type).end(type === SSE ? `data: ${answer(id, text)}\n\n` : answer(id, text)),
    );
    expect((await call()) === text).toBe(true);
  });

  test.each([JSON_TYPE, SSE])(
    "a body in %j that is cut fails its call, which is not sent again",
    async (type) => {
      const { call, mock } = await setUp((to) =>
        to.writeHead(200, type).write('data: {"', () => to.destroy()),
      );
      expect([await call(), mock.count("tools/call")]).toEqual(["CONNECTION_LOST", 1]);
    },
  );

  test("a stream is resumed from its last event, also after a resumption that brought none", async () => {
    const resumedFrom = [];
    let owed: number;
    const intercept = ({ headers }, to) =>
      headers["last-event-id"] &&
      to
        .writeHead(200, SSE)
        .end(resumedFrom.push(headers["last-event-id"]) > 1 ? `data: ${answer(owed)}\n\n` : "");
    const { call } = await setUp(
      (to, id) => {
        owed = id;
        to.writeHead(200, SSE).end("id: 7\nretry: 1\ndata:\n\nid: 8\ndata: {");
      },
      { intercept },
    );
    expect([await call(), resumedFrom]).toEqual(["é done", ["7", "7"]]);
  });

  test.each([
    [307, "/moved", "called echo"],
    [308, "/moved", "called echo"],
    [302, "/moved", "HTTP_ERROR"],
    [307, "/mcp", "HTTP_ERROR"],
  ])("a redirect by %i to %s gives: %s", async (status, location, outcome) => {
    const { call } = await setUp(
      (to, _id, { url }) => url === "/mcp" && to.writeHead(status, { location }).end("moved"),
    );
    expect(await call()).toBe(outcome);
  });

  test.each(["before its headers", "in its stream"])(
    "a call that is cancelled %s lets its connection go",
    async (when) => {
      const controller = new AbortController();
      let closed: Promise<unknown>;
      const { call } = await setUp((to) => {
        closed = once(to, "close");
        if (when === "before its headers") controller.abort();
        else to.writeHead(200, SSE).write(": wait\n\n", () => setTimeout(() => controller.abort(), 20));
      });
      expect(await call({ signal: controller.signal })).toBe("CANCELLED");
      await closed;
    },
  );

  test("closing ends the stream of notifications, and one that a server left open after its answer", async () => {
    let closed: Promise<unknown>;
    const { call, yard, mock } = await setUp((to, id) => {
      closed = once(to, "close");
      to.writeHead(200, SSE).write(`data: ${answer(id)}\n\n`);
    });
    await call();
    await expect.poll(() => mock.streams.size).toBe(1);
    await yard.close();
    await closed;
    await expect.poll(() => mock.streams.size).toBe(0);
  });

  test("headers go as they would directly", async () => {
    const headers = {
      "X-Key": " padded ",
      "Content-Length": "1",
      Host: "other.example",
      Accept: "text/html",
    };
    const { call, mock } = await setUp(() => false, { entry: { headers } });
    await call();
    expect(mock.requests.find(({ method }) => method === "tools/call").headers).toMatchObject({
      "x-key": "padded",
      host: new URL(mock.url).host,
      accept: "application/json, text/event-stream",
      "user-agent": "node",
    });
  });
});

test("a call whose connection breaks before any header is said to be lost, and is not sent again", async () => {
  const mock = await mockHttp();
  mock.intercept = ({ socket }, _, { method }) =>
    method === "tools/call" && Boolean(socket.resetAndDestroy());
  const yard = await yardOf(sandbox(), { s: mock.entry });
  await expect(yard.connection("s").callTool("echo", {})).rejects.toMatchObject({ code: "CONNECTION_LOST" });
  expect(mock.count("tools/call")).toBe(1);
});

test("the same holds for a server of the older HTTP+SSE", async () => {
  const mock = await mockHttp();
  let stream;
  mock.intercept = ({ method: verb, socket }, response, { id, method } = {}) => {
    if (verb === "GET") {
      stream = response.writeHead(200, { "content-type": "text/event-stream" });
      return stream.write("event: endpoint\ndata: /post\n\n");
    }
    if (method === "tools/call") return socket.resetAndDestroy();
    const result = {
      initialize: {
        protocolVersion: "2024-11-05",
        capabilities: { tools: {} },
        serverInfo: { name: "s", version: "1" },
      },
      "tools/list": { tools: mock.tools },
    }[method];
    const answer = result ? { result } : { error: { code: -32601, message: "Unknown" } };
    if (id !== undefined) stream.write(`data: ${JSON.stringify({ jsonrpc: "2.0", id, ...answer })}\n\n`);
    return response.writeHead(202).end();
  };
  const yard = await yardOf(sandbox(), { s: { type: "sse", url: mock.url } });
  await expect(yard.connection("s").callTool("echo", {})).rejects.toMatchObject({ code: "CONNECTION_LOST" });
  expect(mock.count("tools/call")).toBe(1);
});

test("through a proxy, a call may be quiet for more than five minutes", async () => {
  const proxy = await mockHttp();
  const pass = async () => {
    for (const _ of [1, 2]) timers.tick(400_000);
    await sleep(20);
  };
  async function answerLate(to, id) {
    await pass();
    to.writeHead(200, JSON_TYPE).flushHeaders();
    await sleep(20);
    await pass();
    to.end(answer(id));
  }
  proxy.intercept = (_, to, { id, method }) => method === "tools/call" && Boolean(answerLate(to, id));
  const env = { HTTP_PROXY: new URL(proxy.url).origin };
  const yard = await yardOf(sandbox(), { s: { type: "http", url: "http://mcp.test/mcp" } }, { env });
  expect(textOf(await yard.connection("s").callTool("echo", {}))).toBe("é done");
});
