import { once } from "node:events";
import { sandbox } from "@mcpyard/testing";
import { gatewayOf, onHttp } from "@mcpyard/testing/gateways";
import { CLIENT_KINDS, connectClient } from "@mcpyard/testing/mcp-clients";
import { sdkServer, stub, textOf } from "@mcpyard/testing/upstreams";
import { mockHttp } from "@mcpyard/testing/yards";
import { LOG_LEVEL_META_KEY } from "@modelcontextprotocol/server";
import { expect, test } from "vitest";

const [OLD, , NEW] = CLIENT_KINDS;
const LOG = "notifications/message";
const COMPLETE = "notifications/elicitation/complete";

const lineOf = (message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`;
const heard = ({ notifications }, wanted) =>
  notifications.filter(({ method }) => method === wanted).map(({ params }) => params);
const logged = (client) => heard(client, LOG).map(({ data }) => data);
/** Has the stub print a message during a call. */
const say = (client, message) => client.call("s__write", { stream: "stdout", line: lineOf(message) });
const log = (client, data, level = "info") => say(client, { method: LOG, params: { level, data } });

test.each(["direct", "http"])("%s: a log reaches its client, masked and by its level", async (way) => {
  const gateway = await gatewayOf(sandbox(), { s: { ...stub(), env: { API_KEY: "canary-key" } } });
  const client = await connectClient(OLD, way === "http" ? await onHttp(gateway) : gateway);
  await client.client.setLoggingLevel("info");
  await log(client, "too fine", "debug");
  await log(client, { used: ["canary-key"] });
  expect(heard(client, LOG)).toEqual([{ level: "info", data: { used: ["***"] } }]);
});

test("a log goes to the only client with a call running, and to nobody among several", async () => {
  const url = await onHttp(await gatewayOf(sandbox(), { s: stub() }));
  const [ann, bob] = [await connectClient(OLD, url), await connectClient(OLD, url)];
  await log(ann, "ann's");
  await log(bob, "bob's");
  const hanging = ann.call("s__hang");
  await expect.poll(async () => JSON.parse(textOf(await bob.call("s__seen"))).hanging).toBe(1);
  await log(bob, "either's");
  await Promise.all([bob.call("s__release"), hanging]);
  expect([logged(ann), logged(bob)]).toEqual([["ann's"], ["bob's"]]);
});

test("between calls, a log goes to a client only while no other has used the server", async () => {
  const mock = await mockHttp();
  const gateway = await gatewayOf(sandbox(), { s: mock.entry });
  const [ann, bob] = [await connectClient(OLD, gateway), await connectClient(OLD, gateway)];
  async function announce(data) {
    const arrived = once(gateway.yard, "log");
    for (const stream of mock.streams)
      stream.write(`data: ${lineOf({ method: LOG, params: { level: "info", data } })}\n`);
    await arrived;
    return { content: [] };
  }
  await ann.call("s__echo");
  await expect.poll(() => mock.streams.size).toBe(1);
  await announce("ann's");
  mock.methods["tools/call"] = () => announce("maybe still ann's");
  await bob.call("s__echo");
  await announce("either's");
  await Promise.all([ann.client.ping(), bob.client.ping()]);
  expect([logged(ann), logged(bob)]).toEqual([["ann's"], []]);
});

test("in the newest revision, logs are asked for and given only by naming a level", async () => {
  const gateway = await gatewayOf(sandbox(), { s: sdkServer(2) });
  const [old, modern] = [await connectClient(OLD, gateway), await connectClient(NEW, await onHttp(gateway))];
  await old.call("s__double", { n: 1 });
  await modern.call("s__double", { n: 2 });
  await modern.client.callTool({
    name: "s__double",
    arguments: { n: 3 },
    _meta: { [LOG_LEVEL_META_KEY]: "info" },
  });
  expect([logged(old), logged(modern)]).toEqual([[1], [3]]);
});

test("word that a URL has done its job reaches only the client that was sent there", async () => {
  const gateway = await gatewayOf(sandbox(), { s: stub() });
  const options = { capabilities: { elicitation: { url: {} } }, onElicit: () => ({ action: "accept" }) };
  const [ann, bob] = [await connectClient(OLD, gateway, options), await connectClient(OLD, gateway, options)];
  const visit = (elicitationId) => ({
    mode: "url",
    message: "Go",
    url: "https://example.invalid/",
    elicitationId,
  });
  await ann.call("s__ask", visit("asked"));
  const error = { code: -32042, message: "Visit first", data: { elicitations: [visit("refused")] } };
  const line = lineOf({ id: "ID", error }).replace('"ID"', "ID");
  await expect(ann.call("s__write", { stream: "stdout", line })).rejects.toMatchObject({ code: -32042 });
  for (const elicitationId of ["asked", "unknown", "refused", "asked"])
    await say(bob, { method: COMPLETE, params: { elicitationId } });
  expect([heard(ann, COMPLETE), heard(bob, COMPLETE)]).toEqual([
    [{ elicitationId: "asked" }, { elicitationId: "refused" }],
    [],
  ]);
});
