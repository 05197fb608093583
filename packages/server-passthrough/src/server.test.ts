import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import zlib from "node:zlib";
import { proxyAwareFetch } from "@mcpyard/client";
import { parseExact } from "@mcpyard/core";
import { freePort } from "@mcpyard/testing";
import { connectClient } from "@mcpyard/testing/mcp-clients";
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { checkTool } from "./definition.js";
import { createPassthroughServer, parseTools } from "./index.js";
import { requestBuilder } from "./request.js";
import { urlTemplate } from "./url-template.js";

const BASE = { name: "t", inputSchema: { type: "object" }, url: "http://127.0.0.1:1/" };

/** A service that records its requests. */
async function service(respond = (response) => response.end("ok")) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    requests.push({ method, url, headers, body: await text(request), response });
    respond(response, request);
  }).listen(0, "127.0.0.1");
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, "listening");
  return { requests, origin: `http://127.0.0.1:${server.address().port}` };
}

async function caller(tool, options = {}) {
  const server = createPassthroughServer({ tools: [{ ...BASE, ...tool }], env: {}, ...options });
  onTestFinished(() => server.close());
  const { call } = await connectClient("SDK 2.x, 2026", server);
  return (args, callOptions) => call("t", args, callOptions);
}

const failure = (pattern) => ({ isError: true, content: [{ text: expect.stringMatching(pattern) }] });

describe("the request", () => {
  test("arguments lie over the static body, one level deep, unless the schema does not declare them", async () => {
    const { origin, requests } = await service();
    const inputSchema = { type: "object", properties: { options: { type: "object" } } };
    const call = await caller({
      url: `${origin}/decide`,
      inputSchema,
      body: { model: "small", options: { a: 1 } },
    });
    expect(
      (await call({ options: { b: 2 }, model: "large", Model: "large", "model[]": "large", extra: 1 }))
        .content,
    ).toEqual([{ type: "text", text: "ok" }]);
    expect(requests[0]).toMatchObject({
      method: "POST",
      url: "/decide",
      headers: { "content-type": "application/json" },
    });
    expect(JSON.parse(requests[0].body)).toEqual({ model: "small", options: { b: 2 }, extra: 1 });
    expect(await call({ options: 1 })).toMatchObject(failure("options must be object"));
    expect(requests).toHaveLength(1);
  });

  test("a static query field holds, and its neighbours in brackets still pass", async () => {
    const { origin, requests } = await service();
    const call = await caller({ url: `${origin}/?role=guest&page[size]=5`, method: "GET" });
    await call({ ROLE: "admin", "page[size]": 99, "page[number]": 2 });
    expect(decodeURI(requests[0].url)).toBe("/?role=guest&page[size]=5&page[number]=2");
  });

  test("the URL takes its arguments encoded, and a GET sends the rest as the query", async () => {
    const { origin, requests } = await service();
    const call = await caller({ url: `${origin}/users/{id}?q={q}&key=fixed`, method: "get", body: { v: 2 } });
    await call({ id: "a/b?c#", q: "x&key=1", tag: ["a b", 2], key: "mine", v: 3, none: null });
    expect(requests[0]).toMatchObject({
      method: "GET",
      body: "",
      url: "/users/a%2Fb%3Fc%23?q=x%26key%3D1&key=fixed&v=2&tag=a+b&tag=2",
    });
    for (const id of ["..", ".", "", "../admin", "..\\admin", "..;x"]) {
      expect(await call({ id, q: "" })).toMatchObject(failure("cannot be empty"));
    }
    expect(await call({ id: "a" })).toMatchObject(failure('needs the argument "q"'));
  });

  test("no arguments change the origin, climb the path or add to the query", () => {
    const template = urlTemplate(checkTool({ ...BASE, url: "http://api.invalid/v1/{a}{b}/end?q={a}" }));
    const value = fc.string({ unit: fc.constantFrom(..."./\\%2eE?#@:&=\t a"), maxLength: 4 });
    fc.assert(
      fc.property(value, value, (a, b) => {
        fc.pre(!/^$|(^|[/\\])\.\.?($|[/\\])/.test(a + b));
        const { origin, pathname, searchParams } = template.fill({ a, b });
        expect([origin, ...pathname.split("/").map(decodeURIComponent)]).toEqual([
          "http://api.invalid",
          "",
          "v1",
          a + b,
          "end",
        ]);
        expect([...searchParams]).toEqual([["q", a]]);
      }),
    );
  });

  test("headers expand variables, and an error never repeats them", async () => {
    const { origin, requests } = await service((response, { headers }) =>
      response.writeHead(403).end(`Bad: ${headers.authorization}`),
    );
    const headers = { Authorization: "Bearer ${KEY}", "X-Region": "${REGION:-eu}" };
    const call = await caller({ url: `${origin}/hook/path-secret`, headers }, { env: { KEY: "CANARY-1\n" } });
    expect((await call({})).content[0].text).toBe(
      `POST to ${origin} failed: HTTP 403 Forbidden\nBad: Bearer ***`,
    );
    expect(requests[0].headers).toMatchObject({ authorization: "Bearer CANARY-1", "x-region": "eu" });
  });

  test("credentials follow a redirect within the origin, and never beyond it", async () => {
    const other = await service();
    const own = await service((response, { url }) => {
      const [status, location] = url.startsWith("/start")
        ? [307, url.replace("start", "next")]
        : [url.slice(-3), other.origin];
      response.writeHead(Number(status), { location }).end();
    });
    const call = await caller({
      url: `${own.origin}/start/{status}`,
      headers: { "X-Key": "CANARY" },
      body: { key: "CANARY" },
    });
    expect((await call({ status: 302 })).content[0].text).toBe("ok");
    expect(own.requests[1]).toMatchObject({ headers: { "x-key": "CANARY" }, body: '{"key":"CANARY"}' });
    expect(await call({ status: 307 })).toMatchObject(failure("a POST is not redirected"));
    expect(other.requests).toHaveLength(1);
    expect(JSON.stringify({ ...other.requests[0], response: undefined })).not.toContain("CANARY");
  });
});

describe("the result", () => {
  test.each([
    [
      "application/json",
      Buffer.from('\uFEFF{ "a": 1.0 }\r\n'),
      { type: "text", text: '\uFEFF{ "a": 1.0 }\r\n' },
    ],
    ["text/plain; charset=iso-8859-1", Buffer.from([0xe9]), { type: "text", text: "é" }],
    ["text/plain; charset=nonsense", Buffer.from("é"), { type: "text", text: "é" }],
    ["image/png", Buffer.from([0x89, 0, 1]), { type: "image", mimeType: "image/png", data: "iQAB" }],
    ["application/pdf", Buffer.from([0x89, 0, 1]), { type: "resource", resource: { blob: "iQAB" } }],
    ["", Buffer.alloc(0), { type: "text", text: "" }],
  ])("a body of type %j comes back as it is", async (type, body, content) => {
    const { origin } = await service((response) =>
      response.writeHead(201, { "content-type": type }).end(body),
    );
    expect((await (await caller({ url: origin }))({})).content).toMatchObject([content]);
  });

  test("a refused connection, a stalled body and an endless one are errors with their cause", async () => {
    const refused = await caller({ url: `http://127.0.0.1:${await freePort()}/` });
    expect(await refused({})).toMatchObject(failure("connection refused"));
    const stalled = await service((response) => response.write("part"));
    expect(await (await caller({ url: stalled.origin }, { timeoutSeconds: 0.1 }))({})).toMatchObject(
      failure("timed out after 0.1 s"),
    );
    const chunk = Buffer.alloc(2 ** 20);
    const pump = (response) => response.write(chunk, (error) => error || pump(response));
    expect(await (await caller({ url: (await service(pump)).origin }))({})).toMatchObject(
      failure("limit of 64 MiB"),
    );
  });

  test("cancelling the call aborts the request", async () => {
    const abort = new AbortController();
    const { origin, requests } = await service(() => abort.abort());
    await expect((await caller({ url: origin }))({}, { signal: abort.signal })).rejects.toThrow();
    await expect.poll(() => requests[0].response.destroyed).toBe(true);
  });
});

describe("definitions", () => {
  test.each([
    [{ name: "a b" }, "name:"],
    [{ inputSchema: { type: "string" } }, "inputSchema.type"],
    [{ inputSchema: { type: "object", properties: { a: { $ref: "#/none" } } } }, "inputSchema:"],
    [{ url: "file:///etc/hostname" }, "not an http"],
    [{ url: "http://{host}.invalid/" }, "host or port"],
    [{ url: "http://api.invalid{path}" }, "host or port"],
    [{ url: "http://api.invalid/?key=${KEY}" }, "only in headers"],
    [{ url: "http://me:CANARY@api.invalid/" }, "Authorization"],
    [{ method: "TRACE" }, "method"],
    [{ header: {} }, '"header"'],
    [{ headers: { A: "${UNSET}" } }, "UNSET is not set"],
    [{ headers: { A: "CANARY\r\nB: 1" } }, "one line"],
    [{ forwardHeaders: ["Host"] }, "set by the connection"],
  ])("%j fails at start", (tool, reason) => {
    const create = () => createPassthroughServer({ tools: [{ ...BASE, ...tool }], env: {} });
    expect(create).toThrow(reason);
    expect(create).not.toThrow("CANARY");
  });

  test("a duplicate fails at start", () => {
    expect(() => createPassthroughServer({ tools: [BASE, BASE] })).toThrow("duplicate");
  });

  test.each([
    ['{"headers": {},\n "headers": {}}', 'a second "headers" at line 2, column 2'],
    ["[".repeat(100_000), "deeper than the limit of 64 levels"],
  ])("a repeated key or endless nesting is refused with its place (%#)", (text, problem) => {
    expect(() => parseTools(text, "tools.json")).toThrow(problem);
  });

  test("a file holds one tool, a list or a `tools` key, as people save JSON", () => {
    const json = JSON.stringify(BASE);
    for (const saved of [json, `\uFEFF// Mine\r\n[${json},]`, `{"tools":[${json}]}`]) {
      expect(parseTools(saved, "f")).toMatchObject([BASE]);
    }
    expect(() => parseTools(`[\n${json}`, "f")).toThrow(/^f is not valid JSON: .* at line 2/);
  });
});

describe.each([
  ["Node's fetch", undefined],
  ["the proxy-aware fetch", proxyAwareFetch({ env: {} })],
])("a compressed body, through %s", (_, fetch) => {
  const rows = Array.from({ length: 5000 }, (_, index) => `row ${index}`).join("\n");
  async function answer(encoding, bytes, status = 200) {
    const { origin } = await service((response) =>
      response.writeHead(status, { "content-encoding": encoding }).end(bytes),
    );
    return (await caller({ url: origin }, { fetch }))({});
  }

  test.each([
    ["gzip", zlib.gzipSync],
    ["deflate", zlib.deflateSync],
    ["deflate", zlib.deflateRawSync],
    ["br", zlib.brotliCompressSync],
    ["gzip, br", (text) => zlib.brotliCompressSync(zlib.gzipSync(text))],
  ])("%s is read whole, or is an error", async (encoding, compress) => {
    const whole = compress(rows);
    expect((await answer(encoding, whole)).content[0].text).toBe(rows);
    expect(await answer(encoding, whole, 500)).toMatchObject(failure(/500.*row 1/s));
    for (const length of [whole.length >> 1, whole.length - 2])
      expect(await answer(encoding, whole.subarray(0, length))).toMatchObject(failure(/cut short/));
  });

  test("an encoding that was not asked for is named, and a small body cannot swell past the limit", async () => {
    expect(await answer("zstd", "x")).toMatchObject(failure(/zstd/));
    expect(await answer("gzip", zlib.gzipSync(Buffer.alloc(2 ** 26 + 1), { level: 1 }))).toMatchObject(
      failure(/64 MiB/),
    );
  });
});

test("numbers keep their digits, in the path, the query and the body", () => {
  const args = parseExact('{"id":12345678901234567891,"rate":1.0,"list":[2.50,9007199254740993]}');
  const build = (method) => {
    const text = `{"name":"t","inputSchema":{"type":"object"},"method":"${method}","url":"http://h.invalid/{id}",
      "body":{"owner":98765432109876543211,"v":2.0, /* note */ },}`;
    const [tool] = parseTools(text, "tools").map(checkTool);
    return requestBuilder(tool, urlTemplate(tool))(args);
  };
  expect(build("POST").body).toBe(
    '{"owner":98765432109876543211,"v":2.0,"rate":1.0,"list":[2.50,9007199254740993]}',
  );
  expect(build("GET").url.href).toBe(
    "http://h.invalid/12345678901234567891?owner=98765432109876543211&v=2.0&rate=1.0&list=2.50&list=9007199254740993",
  );
});

describe("a secret outside the headers", () => {
  const KEY = "Zk3jA9xQ2mB7cD1eF5gH8iL4";
  const needsToken = (tool) => createPassthroughServer({ tools: [{ ...BASE, ...tool }] }).hosting.needsToken;

  test.each([
    ["/?api_key=tulip-tulip", {}, "tulip-tulip"],
    [`/bot/${KEY}/send`, {}, KEY],
    [`/?appid=${KEY}`, {}, KEY],
    ["/", { auth: { password: "tulip-tulip" } }, "tulip-tulip"],
    ["/", { licence: [KEY] }, KEY],
  ])("in %s or %j needs a token, and no error shows it", async (path, body, secret) => {
    const { origin, requests } = await service((response) =>
      response.writeHead(404).end(JSON.stringify([requests[0].url, requests[0].body])),
    );
    expect(needsToken({ url: origin + path, body })).toBeDefined();
    const result = await (await caller({ url: origin + path, body }))({});
    expect(result).toMatchObject(failure(/404.*\*\*\*/s));
    expect(JSON.stringify(result)).not.toContain(secret);
  });

  test("a setting, or an argument's place, is none", () => {
    expect(
      needsToken({
        url: "http://h.invalid/{token}?units=metric&key={key}",
        body: { model: "small", max_tokens: 4096 },
      }),
    ).toBeUndefined();
  });
});
