import { execFileSync } from "node:child_process";
import { createServer } from "node:https";
import { explainError } from "@mcpyard/core";
import { sandbox } from "@mcpyard/testing";
import { stub, textOf } from "@mcpyard/testing/upstreams";
import { listenForTest, mockHttp, toolNamed, yardOf } from "@mcpyard/testing/yards";
import { expect, test } from "vitest";

const block = { type: "text", text: "called echo" };
const reply = (response, status, body, type = "application/json", headers = {}) =>
  response
    .writeHead(status, { "content-type": type, ...headers })
    .end(typeof body === "string" ? body : JSON.stringify(body));
const on = (wanted, answer) => (_, response, message) =>
  message.method === wanted && answer(response, message.id);
const callOf = async (entry, box = sandbox()) => {
  const connection = (await yardOf(box, { s: entry })).connection("s");
  return (tool = "echo", args?) => connection.callTool(tool, args).then(textOf, explainError);
};
const answer = (id, more?) => JSON.stringify({ jsonrpc: "2.0", id, result: { content: [block] }, ...more });
const failure = { jsonrpc: "2.0", id: null, error: { code: -32602, message: "no such order" } };

test.each([
  [
    "nulls in a result",
    on("tools/call", (to, id) =>
      reply(
        to,
        200,
        answer(id, { result: { content: [{ ...block, annotations: null }], isError: null, _meta: null } }),
      ),
    ),
  ],
  [
    "a null error, and a field of its own",
    on("tools/call", (to, id) => reply(to, 200, answer(id, { error: null, took: 3 }))),
  ],
  ["an id as text", on("tools/call", (to, id) => reply(to, 200, answer(`${id}`)))],
  ["JSON as plain text", on("tools/call", (to, id) => reply(to, 200, answer(id), "text/plain"))],
  [
    "a stream as JSON",
    on("tools/call", (to, id) => reply(to, 200, `event: message\ndata: ${answer(id)}\n\n`)),
  ],
  [
    "a last event with no end",
    on("tools/call", (to, id) => reply(to, 200, `data: ${answer(id)}`, "text/event-stream")),
  ],
  [
    "nulls in a tool",
    on("tools/list", (to, id) =>
      reply(
        to,
        200,
        answer(id, { result: { tools: [toolNamed("echo", { annotations: { title: null } })] } }),
      ),
    ),
  ],
  ["401 for the probe alone", on("server/discover", (to) => reply(to, 401, { error: "not allowed" }))],
  ["403 for the probe alone", on("server/discover", (to) => reply(to, 403, { error: "not allowed" }))],
])("a server that sends %s works", async (_, intercept) => {
  const mock = Object.assign(await mockHttp(), { intercept, capabilities: { tools: {}, logging: null } });
  expect(await (await callOf(mock.entry))()).toBe(block.text);
});

test.each([
  ["no such order", on("tools/call", (to) => reply(to, 200, failure))],
  [
    "no such order",
    on("tools/call", (to) => reply(to, 200, `data: ${JSON.stringify(failure)}\n\n`, "text/event-stream")),
  ],
  ["not valid JSON-RPC", on("tools/call", (to) => reply(to, 200, { status: "done" }))],
  [
    'encoding "lz4"',
    on("tools/call", (to) => reply(to, 200, "?", "application/json", { "content-encoding": "lz4" })),
  ],
])("a call fails at once with: %s", async (reason, intercept) => {
  expect(await (await callOf(Object.assign(await mockHttp(), { intercept }).entry))()).toContain(reason);
});

test("on stdio, an error with no id fails the only running call, and never one of two", async () => {
  const call = await callOf(stub());
  const write = () => call("write", { stream: "stdout", line: `${JSON.stringify(failure)}\n` });
  expect(await write()).toContain("no such order");
  void call("hang");
  expect(await write()).toBe("written");
});

test("the stream of notifications is opened although a notification got 200 and a body", async () => {
  const intercept = on("notifications/initialized", (to) => reply(to, 200, failure));
  const mock = Object.assign(await mockHttp(), { intercept });
  await (await callOf(mock.entry))();
  await expect.poll(() => mock.streams.size).toBe(1);
});

test.each([
  [400, "Bad Request: No valid session ID provided", true],
  [400, "Bad Request: Server not initialized", true],
  [401, "Unauthorized: Session not found", true],
  [410, "Gone", true],
  [200, "Session not found", true],
  [400, "Bad Request: the query is too long", false],
  [500, "Session not found", false],
])("HTTP %i, %s: the call is sent in a new session: %s", async (status, message, isRepeated) => {
  const mock = await mockHttp();
  const call = await callOf(mock.entry);
  await call();
  mock.intercept = on("tools/call", (to) => {
    mock.intercept = undefined;
    return reply(to, status, { ...failure, error: { code: -32000, message } });
  });
  expect([(await call()) === block.text, mock.count("tools/call")]).toEqual([isRepeated, isRepeated ? 3 : 2]);
});

test("a balancer's cookie comes back, beside the entry's own, until it expires", async () => {
  const mock = await mockHttp();
  const sets = { initialize: ["LB=a; Path=/; HttpOnly", "own=theirs"], "tools/call": ["LB=; Max-Age=0"] };
  mock.intercept = (_, response, { method }) => void response.setHeader("set-cookie", sets[method] ?? []);
  const call = await callOf({ ...mock.entry, headers: { Cookie: "own=ours" } });
  await call();
  await call();
  const sent = mock.requests
    .filter(({ method }) => method === "tools/call")
    .map(({ headers }) => headers.cookie);
  expect(sent).toEqual(["own=ours; LB=a", "own=ours"]);
});

test("tls trusts a private authority and presents a certificate, to the provider too, and a failure names the setting", async () => {
  const box = sandbox();
  const request =
    "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=mock -addext subjectAltName=IP:127.0.0.1";
  execFileSync("openssl", `${request} -keyout key.pem -out cert.pem`.split(" "), {
    cwd: box.home,
    stdio: "ignore",
  });
  const pem = {
    key: box.read("~/key.pem"),
    cert: box.read("~/cert.pem"),
    ca: box.read("~/cert.pem"),
    requestCert: true,
  };
  const listen = async (handle) =>
    (await listenForTest(createServer(pem, handle))).replace("http:", "https:");
  const mock = await mockHttp();
  const url = await listen(mock.handle);
  const callWith = async (tls, oauth?) => (await callOf({ type: "http", url, tls, oauth }, box))();
  const tls = { caFile: "~/cert.pem", certFile: box.path("~/cert.pem"), keyFile: "key.pem" };
  expect(await callWith(undefined)).toContain('"caFile"');
  expect(await callWith({ ...tls, caFile: "key.pem" })).toContain("holds no certificate");
  expect(await callWith({ ...tls, keyFile: "gone.pem" })).toContain("does not exist");
  expect(await callWith(tls)).toBe(block.text);

  const asked = [];
  const provider = await listen(
    (incoming, response) => asked.push(incoming.url) && response.writeHead(404).end(),
  );
  mock.intercept = (_, response) => response.writeHead(401, { "www-authenticate": "Bearer" }).end();
  await callWith(tls, {
    grant: "client_credentials",
    clientId: "id",
    clientSecret: "secret",
    authServerMetadataUrl: `${provider}/metadata`,
  });
  expect(asked).toContain("/metadata");
});
