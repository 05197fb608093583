import { readLog } from "@mcpyard/audit";
import { serveHttp } from "@mcpyard/http";
import { addToken } from "@mcpyard/http/tokens";
import { createServer } from "@mcpyard/server-kit";
import { sandbox } from "@mcpyard/testing";
import { gatewayOf, onHttp, relayedTools } from "@mcpyard/testing/gateways";
import { CLIENT_KINDS, connectClient } from "@mcpyard/testing/mcp-clients";
import { handshake, openStream, post, rpc } from "@mcpyard/testing/mcp-requests";
import { everything, stub, textOf } from "@mcpyard/testing/upstreams";
import { expect, onTestFinished, test } from "vitest";

const NAMES = Array.from({ length: 20 }, (_, n) => `caller-${n}`);
const said = (text) => ({ content: [{ type: "text", text }] });
const tool = (name, run) => ({ listing: { name, inputSchema: { type: "object" } }, run });
const onlyOwnTool = Object.fromEntries(
  NAMES.map((name) => [name, { policy: { s: { tools: { "only_*": "deny", [`only_${name}`]: "allow" } } } }]),
);

/** Its `meet` asks and reports progress only once every caller is inside it, so that all 20 calls overlap. */
function meetingServer() {
  const waiting = [];
  async function meet({ who }, call) {
    await new Promise((resume) => waiting.push(resume) === NAMES.length && waiting.map((each) => each()));
    call.progress({ progress: 1, message: who });
    const { content } = await call.elicit({
      message: who,
      requestedSchema: { type: "object", properties: {} },
    });
    return said(`${who} ${content.from}`);
  }
  const watched = new Set();
  const server = createServer({
    name: "meeting",
    tools: [tool("meet", meet), ...NAMES.map((name) => tool(`only_${name}`, () => said(name)))],
    resources: {
      list: () => ({ resources: NAMES.map((name) => ({ name, uri: `desk://${name}` })) }),
      read: ({ uri }) => ({ contents: [{ uri, text: uri }] }),
      watch: (uri) => watched.add(uri) && (() => watched.delete(uri)),
    },
  });
  onTestFinished(() => server.close());
  return { server, watched };
}

async function setUp(mcpServers, { callers = onlyOwnTool, names = NAMES, options, http } = {}) {
  const box = sandbox();
  box.write(box.userConfig, { mcpServers, callers });
  const tokens = new Map(
    await Promise.all(names.map(async (name) => [name, await addToken(name, box.host)])),
  );
  const gateway = await gatewayOf(box, undefined, options);
  const listener = await serveHttp(gateway, { listen: "127.0.0.1:0", namedTokens: box.host, ...http });
  onTestFinished(() => listener.close({ graceMs: 0 }));
  const as = (name, more) => ({ headers: { authorization: `Bearer ${tokens.get(name) ?? name}`, ...more } });
  return { box, gateway, url: listener.url, as };
}

test("20 callers at once each get only their own tools, progress, questions, updates, sessions and log lines", async () => {
  const { server, watched } = meetingServer();
  const { box, url, as } = await setUp({ s: { url: await onHttp(server) } });
  const callers = await Promise.all(
    NAMES.map(async (name, n) => {
      const asked = [];
      const onElicit = ({ message }) => asked.push(message) && { action: "accept", content: { from: name } };
      const connected = await connectClient(CLIENT_KINDS[n % 3], url, {
        ...as(name),
        onElicit,
        name: "same",
      });
      return { name, next: NAMES[(n + 1) % NAMES.length], asked, ...connected };
    }),
  );
  const eavesdropper = await openStream(url, as(NAMES[0]));

  async function work(caller) {
    const { name, next, asked, call, client, subscribe } = caller;
    expect(await relayedTools(caller)).toEqual(["s__meet", `s__only_${name}`]);
    expect(textOf(await call(`s__only_${name}`))).toBe(name);
    expect(textOf(await call(`s__only_${next}`))).toContain("is denied");
    await expect(call(`s__only_${next}x`)).rejects.not.toThrow(/mean/);
    const progress = [];
    const met = await call("s__meet", { who: name }, { onprogress: ({ message }) => progress.push(message) });
    expect([textOf(met), asked, progress.filter((message) => NAMES.includes(message))]).toEqual([
      `${name} ${name}`,
      [name],
      [name],
    ]);
    await client.listResources();
    await subscribe([`desk://${name}`]);
    const session = client.transport.sessionId;
    if (session)
      expect((await rpc(url, "legacy", "ping", {}, as(next, { "mcp-session-id": session }))).status).toBe(
        404,
      );
  }
  await Promise.all(callers.map(work));

  await expect.poll(() => watched.size).toBe(NAMES.length);
  const updatesOf = ({ notifications }) => [
    ...new Set(notifications.flatMap(({ params }) => params?.uri ?? [])),
  ];
  const announce = () => {
    for (const name of NAMES) server.changed.resource(`desk://${name}`);
    return callers.map(updatesOf);
  };
  await expect.poll(announce).toEqual(NAMES.map((name) => [`desk://${name}`]));
  expect(eavesdropper.text).not.toContain("desk://");

  const records = (await readLog(box.host)).filter(({ event }) => event === "call");
  for (const { name, next } of callers) {
    expect(
      records.filter(({ caller }) => caller === name).map(({ tool, outcome }) => `${tool} ${outcome}`),
    ).toEqual([`only_${name} ok`, `only_${next} denied`, "meet ok"]);
  }
});

test("20 callers' tasks are their own, also with no sessions", async () => {
  const { url, as } = await setUp({ s: everything() }, { http: { stateless: true } });
  const ask = (name, method, params) => rpc(url, "legacy", method, params, as(name));
  const start = (topic) =>
    ask(topic, "tools/call", { name: "s__simulate-research-query", arguments: { topic }, task: {} });
  expect(
    (await fetch(url, post("legacy", "initialize", handshake(), as(NAMES[0])))).headers.has("mcp-session-id"),
  ).toBe(false);
  const ids = (await Promise.all(NAMES.map(start))).map(({ result }) => result.task.taskId);
  async function check(name, n) {
    expect((await ask(name, "tasks/list")).result.tasks.map(({ taskId }) => taskId)).toEqual([ids[n]]);
    for (const method of ["tasks/get", "tasks/result", "tasks/cancel"])
      expect((await ask(name, method, { taskId: ids.at(n - 1) })).error.message).toContain("not found");
    expect(textOf((await ask(name, "tasks/result", { taskId: ids[n] })).result)).toContain(`: ${name}\n`);
  }
  await Promise.all(NAMES.map(check));
});

test("a waiting question cannot be answered by another caller", async () => {
  const callers = { "*": { policy: { s: { tools: { echo: "ask" } } } } };
  const { url, as } = await setUp({ s: stub() }, { callers, names: ["ann", "bob"] });
  const send = (name, more) =>
    rpc(
      url,
      "modern",
      "tools/call",
      { name: "s__echo", arguments: { text: "hi" }, ...more },
      { ...as(name), capabilities: { elicitation: {} } },
    );
  const { requestState } = (await send("ann")).result;
  const answer = {
    requestState,
    inputResponses: { answer: { action: "accept", content: { approve: true } } },
  };
  expect((await send("bob", answer)).error.message).toContain("requestState");
  expect(textOf((await send("ann", answer)).result)).toBe("hi");
});

test("an older server's question, which names no call, reaches nobody while another caller's call runs", async () => {
  const { url, as } = await setUp({ s: stub() }, { names: ["ann", "bob"] });
  const asked = [];
  const connect = (name) =>
    connectClient("SDK 1.x", url, { ...as(name), onElicit: () => asked.push(name) && { action: "decline" } });
  const [ann, bob] = [await connect("ann"), await connect("bob")];
  const hanging = bob.call("s__hang");
  await expect.poll(async () => JSON.parse(textOf(await ann.call("s__seen"))).hanging).toBe(1);
  await ann.call("s__ask", { message: "for ann" });
  expect(asked).toEqual([]);
  await ann.call("s__release");
  await hanging;
  await ann.call("s__ask", { message: "for ann" });
  expect(asked).toEqual(["ann"]);
});

test("a search finds no tool that is denied to its caller, and `*` covers the shared token but not the owner", async () => {
  const callers = {
    "*": {
      policy: { s: { tools: { pid: "deny" } }, yard: { tools: { RefreshMcpTools: "deny" } } },
      except: ["token:ann"],
    },
  };
  const given = { callers, names: ["ann", "bob"], options: { defer: true }, http: { token: "shared" } };
  const { url, as, gateway } = await setUp({ s: stub() }, given);
  async function reach(target, options) {
    const { call, client } = await connectClient("SDK 2.x, 2026", target, options);
    return [
      textOf(await call("SearchMcpTools", { query: "pid" })).includes("s__pid"),
      !(await call("CallMcpTool", { name: "s__pid" })).isError,
      (await client.listTools()).tools.some(({ name }) => name === "RefreshMcpTools"),
    ];
  }
  expect([await reach(url, as("ann")), await reach(gateway)].flat()).not.toContain(false);
  expect([await reach(url, as("bob")), await reach(url, as("shared"))].flat()).not.toContain(true);
});

test("a change of `callers` is announced, and applies in open sessions", async () => {
  const mcpServers = { s: stub() };
  const { box, url, as } = await setUp(mcpServers, { callers: {}, names: ["ann"] });
  const ann = await connectClient("SDK 1.x", url, as("ann"));
  expect(await relayedTools(ann)).toContain("s__pid");
  const stream = await openStream(url, as("ann"));
  await new Promise((quiet) => setTimeout(quiet, 300));
  const before = stream.messages().length;
  box.write(box.userConfig, { mcpServers, callers: { ann: { policy: { s: { tools: { pid: "deny" } } } } } });
  await expect
    .poll(() => stream.messages().slice(before))
    .toMatchObject([{ method: "notifications/tools/list_changed" }]);
  expect(await relayedTools(ann)).not.toContain("s__pid");
  expect(textOf(await ann.call("s__pid"))).toContain("the policy for this caller");
});
