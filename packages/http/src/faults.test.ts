import { once } from "node:events";
import { connect, createServer } from "node:net";
import { MAX_REQUEST_BYTES } from "@mcpyard/server-kit";
import { openStream, post, rpc } from "@mcpyard/testing/mcp-requests";
import { probeOnHttp } from "@mcpyard/testing/probe-server";
import { expect, onTestFinished, test } from "vitest";

const hold = { name: "hold", arguments: { label: "a" } };
const LISTEN = post("modern", "subscriptions/listen", {
  notifications: { resourceSubscriptions: ["probe://a"] },
});
const GET = { method: "GET", headers: { accept: "text/event-stream" } };

/** Sends a request on a socket that reads nothing until it is resumed. */
function rawSocket(url, { method, headers, body = "" }) {
  const socket = connect(new URL(url).port, "127.0.0.1")
    .on("error", () => {})
    .pause();
  onTestFinished(() => socket.destroy());
  const all = { host: "localhost", ...(body && { "content-length": body.length }), ...headers };
  const head = Object.entries(all).map(([name, value]) => `${name}: ${value}\r\n`);
  socket.write(`${method} /mcp HTTP/1.1\r\n${head.join("")}\r\n${body}`);
  return socket;
}

/** What a socket has left to read, once the server has closed it. */
function drain(socket) {
  let text = "";
  socket.on("data", (chunk) => {
    text += chunk;
  });
  return new Promise((resolve) => socket.on("close", () => resolve(text)).resume());
}

const stillServes = async (url) => expect((await rpc(url, "modern", "tools/list")).status).toBe(200);

test("a body that is not a request gets a clean refusal", async () => {
  const { url } = await probeOnHttp();
  const answerTo = async (change) => {
    const response = await fetch(url, { ...post("legacy", "ping"), ...change });
    return [response.status, (await response.json()).error.code];
  };
  for (const body of ["", "{...}", '{"jsonrpc":', Buffer.from([0xff, 0])]) {
    expect(await answerTo({ body })).toEqual([400, -32700]);
  }
  for (const body of [
    "null",
    "1",
    "[]",
    "[1]",
    '{"jsonrpc":"1.0","id":1,"method":"ping"}',
    '{"jsonrpc":"2.0","id":{},"method":"ping"}',
  ]) {
    expect(await answerTo({ body })).toEqual([400, -32600]);
  }
  expect(await answerTo({ headers: { "content-type": "text/plain" } })).toEqual([415, -32000]);
  expect(await answerTo({ ...post("modern", "ping"), method: "GET", body: undefined })).toEqual([
    405, -32000,
  ]);
  expect(await answerTo({ method: "PUT" })).toEqual([405, -32000]);
  expect(
    await answerTo(post("legacy", "ping", {}, { headers: { "mcp-protocol-version": "1999-01-01" } })),
  ).toEqual([400, -32000]);
  await stillServes(url);
});

test("a result too deep to write fails that call alone", async () => {
  const { url } = await probeOnHttp();
  const request = post("legacy", "tools/call", {
    name: "raw",
    arguments: { result: { content: [], deep: "@" } },
  });
  request.body = request.body.replace('"@"', "[".repeat(50_000) + "]".repeat(50_000));
  expect(await (await fetch(url, request)).json()).toMatchObject({ id: 1, error: { code: -32603 } });
  await stillServes(url);
});

test("a body at the limit is served, and one byte more is refused unread", async () => {
  const { url } = await probeOnHttp();
  const request = post("legacy", "ping");
  expect((await fetch(url, { ...request, body: request.body.padEnd(MAX_REQUEST_BYTES) })).status).toBe(200);
  const headers = { ...request.headers, "content-length": MAX_REQUEST_BYTES + 1 };
  expect(await drain(rawSocket(url, { method: "POST", headers }))).toMatch(
    /^HTTP\/1.1 413.*limit of 16 MiB/s,
  );
});

test("an endless body loses its socket", async () => {
  const { url } = await probeOnHttp();
  const socket = rawSocket(url, {
    method: "POST",
    headers: { "content-type": "application/json", "transfer-encoding": "chunked" },
  });
  const chunk = `100000\r\n${" ".repeat(0x100000)}\r\n`;
  const pump = () => socket.write(chunk, (error) => error || pump());
  pump();
  expect(await drain(socket)).toMatch(/^(HTTP\/1.1 413|$)/);
  expect(socket.bytesWritten).toBeLessThan(8 * MAX_REQUEST_BYTES);
  await stillServes(url);
});

test.each(["modern", "legacy"])("a %s client that vanishes takes its call with it", async (era) => {
  const { url, seen } = await probeOnHttp();
  const socket = rawSocket(url, post(era, "tools/call", hold));
  await expect.poll(() => seen.held.size).toBe(1);
  socket.resetAndDestroy();
  await expect.poll(() => seen.aborted).toEqual(["a"]);
  await stillServes(url);
});

test.each(["POST", "GET"])(
  "a subscriber by %s that stops reading is dropped, and the others go on",
  async (method) => {
    const uri = `probe://${"a".repeat(500_000)}`;
    const { url, server } = await probeOnHttp();
    const big =
      method === "GET"
        ? GET
        : post("modern", "subscriptions/listen", { notifications: { resourceSubscriptions: [uri] } });
    const stalled = rawSocket(url, big);
    await once(stalled, "readable");
    const healthy = await openStream(url, big);
    for (let sent = 1; sent <= 40; sent++) {
      server.changed.resource(uri);
      await expect.poll(() => healthy.text.length, { interval: 1 }).toBeGreaterThan(sent * uri.length);
    }
    expect((await drain(stalled)).length).toBeLessThan(32 * uri.length);
  },
);

test("a client that never reads a large answer loses its socket", async () => {
  const { url, listener } = await probeOnHttp({ keepAliveMs: 20 });
  const bytes = 20_000_000;
  const socket = rawSocket(url, post("legacy", "tools/call", { name: "large", arguments: { bytes } }));
  await once(socket, "readable");
  // Without reading, only a write shows that the server has closed it. Frequent ones would keep it open.
  await expect.poll(() => socket.write("\r\n") && socket.writable, { interval: 300 }).toBe(false);
  expect(socket.bytesRead).toBeLessThan(bytes);
  await stillServes(listener.url);
});

test("quiet streams and slow calls survive a proxy that cuts idle connections", async () => {
  const { url, server, seen } = await probeOnHttp({ keepAliveMs: 50 });
  const proxy = createServer((near) => {
    const far = connect(new URL(url).port, "127.0.0.1");
    near.pipe(far).pipe(near);
    for (const socket of [near, far]) socket.on("error", () => {}).setTimeout(1_000, () => near.destroy());
  }).listen(0, "127.0.0.1");
  onTestFinished(() => proxy.close());
  await once(proxy, "listening");
  const proxied = `http://127.0.0.1:${proxy.address().port}/mcp`;

  const streams = await Promise.all(
    [LISTEN, GET, post("modern", "tools/call", hold)].map((request) => openStream(proxied, request)),
  );
  // A connection that says nothing shows when the proxy's patience has run out.
  await drain(connect(proxy.address().port, "127.0.0.1"));
  server.changed.resource("probe://a");
  seen.held.get("a").release();
  for (const stream of streams) {
    await expect
      .poll(() => stream.text)
      .toMatch(/^: keep-alive\n.*: keep-alive\n.*(resources\/updated|"label")/s);
    stream.close();
  }
});

test("closing ends streams at once, and lets a call finish", async () => {
  const { url, seen, listener } = await probeOnHttp();
  const streams = [await openStream(url, LISTEN), await openStream(url)];
  const answer = rpc(url, "modern", "tools/call", hold);
  await expect.poll(() => seen.held.size).toBe(1);
  const closed = listener.close({ graceMs: 30_000 });
  expect(await Promise.all(streams.map((stream) => stream.ended))).toEqual(["ended", "ended"]);
  expect(streams[0].messages().at(-1).result.resultType).toBe("complete");
  seen.held.get("a").release();
  expect((await answer).result.structuredContent.label).toBe("a");
  await closed;
  await expect(fetch(url)).rejects.toThrow();
});

test("a call that outlasts the grace is aborted, and its caller told", async () => {
  const { url, seen, listener } = await probeOnHttp();
  const answer = rpc(url, "legacy", "tools/call", hold);
  await expect.poll(() => seen.held.size).toBe(1);
  await listener.close({ graceMs: 10 });
  expect((await answer).error.message).toBe("The server closed before the call ended");
  expect(seen.aborted).toEqual(["a"]);
});
