import { signIn } from "@mcpyard/client/auth";
import { serveHttp } from "@mcpyard/http";
import { createServer, defineTool } from "@mcpyard/server-kit";
import { sandbox } from "@mcpyard/testing";
import { gatewayOf, onHttp, relayedTools } from "@mcpyard/testing/gateways";
import { CLIENT_KINDS, connectClient } from "@mcpyard/testing/mcp-clients";
import { rpc } from "@mcpyard/testing/mcp-requests";
import { atTheBrowser } from "@mcpyard/testing/oauth-mock";
import { oauthMock } from "@mcpyard/testing/oauth-setup";
import { stub, textOf } from "@mcpyard/testing/upstreams";
import { mockHttp, toolNamed } from "@mcpyard/testing/yards";
import { describe, expect, test } from "vitest";
import * as z from "zod";

const [OLD, , NEW] = CLIENT_KINDS;
const WAYS = CLIENT_KINDS.flatMap((kind) => [
  [kind, "direct"],
  [kind, "http"],
]);
const accept = () => ({ action: "accept", content: { approve: true } });
const heardOfTools = ({ notifications }) =>
  notifications.some(({ method }) => method === "notifications/tools/list_changed");

describe("McpConfig through a real client", () => {
  test.each(WAYS)(
    "%s, %s: only a yes adds, and then the tools are announced and callable",
    async (kind, way) => {
      const [box, mock] = [sandbox(), await mockHttp()];
      const gateway = await gatewayOf(box, undefined, way === "http" ? { permissionMode: "default" } : {});
      const target = way === "http" ? await onHttp(gateway) : gateway;
      const add = { action: "add", name: "docs", config: mock.entry };
      const answers = [
        { action: "decline" },
        { action: "cancel" },
        { action: "accept", content: { approve: false } },
      ];
      const questions = [];
      const person = await connectClient(kind, target, {
        onElicit: ({ message }) => questions.push(message) && (answers.shift() ?? accept()),
      });
      await person.subscribe();

      const unasked = await connectClient(kind, target);
      for (const client of [unasked, person, person, person])
        expect(await client.call("McpConfig", add)).toMatchObject({ isError: true });
      expect([box.exists(".mcp.json"), mock.requests]).toEqual([false, []]);

      expect((await person.call("McpConfig", add)).structuredContent.tools).toEqual(["docs__echo"]);
      expect(questions).toEqual(Array(4).fill(expect.stringContaining(mock.url)));
      await expect.poll(() => heardOfTools(person)).toBe(true);
      expect([await relayedTools(person), textOf(await person.call("docs__echo"))]).toEqual([
        ["docs__echo"],
        "called echo",
      ]);
    },
  );

  test.each(CLIENT_KINDS)("%s: over HTTP it is off unless a mode is given", async (kind) => {
    const caller = await connectClient(kind, await onHttp(await gatewayOf(sandbox())), { onElicit: accept });
    expect((await caller.client.listTools()).tools.map(({ name }) => name)).not.toContain("McpConfig");
    await expect(caller.call("McpConfig", { action: "list" })).rejects.toThrow("No tool is named");
  });

  test("a forged or reused answer changes nothing", async () => {
    const [box, mock] = [sandbox(), await mockHttp()];
    const url = await onHttp(await gatewayOf(box, undefined, { permissionMode: "default" }));
    const send = (name, more, action = "add") =>
      rpc(
        url,
        "modern",
        "tools/call",
        { name: "McpConfig", arguments: { action, name, config: mock.entry }, ...more },
        { capabilities: { elicitation: {} } },
      );
    const inputResponses = { answer: accept() };
    const { requestState } = (await send("shown")).result;

    expect((await send("unasked", { inputResponses })).result.resultType).toBe("input_required");
    expect((await send("made-up", { inputResponses, requestState: "yes" })).result.resultType).toBe(
      "input_required",
    );
    expect((await send("swapped", { inputResponses, requestState })).error).toBeDefined();
    expect(box.exists(".mcp.json")).toBe(false);

    expect((await send("shown", { inputResponses, requestState })).result.structuredContent.state).toBe(
      "enabled",
    );
    box.write(".mcp.json", "{}");
    expect((await send("shown", { inputResponses, requestState })).error).toBeDefined();
    expect(box.read(".mcp.json")).toBe("{}");
  });
});

describe("clients that share it over HTTP", () => {
  test("each gets its own results, progress and questions from a server on the newest revision", async () => {
    const greet = defineTool({
      name: "greet",
      input: z.object({ who: z.string() }),
      async run({ who }, call) {
        call.progress({ progress: 1, message: who });
        const { content } = await call.elicit({
          message: who,
          requestedSchema: { type: "object", properties: { name: { type: "string" } } },
        });
        return { content: [{ type: "text", text: `${who} is ${content.name}` }] };
      },
    });
    const upstream = await onHttp(createServer({ name: "greeter", tools: [greet] }));
    const url = await onHttp(await gatewayOf(sandbox(), { s: { url: upstream } }));
    const everyone = [...CLIENT_KINDS, ...CLIENT_KINDS].map((kind, index) => ({
      kind,
      who: `c${index}`,
      got: [],
    }));
    let release;
    const allAsked = new Promise((resolve) => {
      release = resolve;
    });
    let asked = 0;
    const results = await Promise.all(
      everyone.map(async ({ kind, who, got }) => {
        async function onElicit({ message }) {
          got.push(message);
          if (++asked === everyone.length) release();
          await allAsked;
          return { action: "accept", content: { name: who } };
        }
        const { call } = await connectClient(kind, url, { onElicit });
        return textOf(
          await call(
            "s__greet",
            { who },
            { onprogress: ({ message }) => /^c\d/.test(message) && got.push(message) },
          ),
        );
      }),
    );
    expect(results).toEqual(everyone.map(({ who }) => `${who} is ${who}`));
    expect(everyone.map(({ got }) => got)).toEqual(everyone.map(({ who }) => [who, who]));
  });

  test.each(CLIENT_KINDS)(
    "%s: an older server's question is declined while another client's call may be running",
    async (kind) => {
      const url = await onHttp(await gatewayOf(sandbox(), { s: stub() }));
      const asked = [];
      const [ann, bob] = await Promise.all(
        ["ann", "bob"].map((name) =>
          connectClient(kind, url, { onElicit: () => asked.push(name) && { action: "cancel" } }),
        ),
      );
      const seen = async () => JSON.parse(textOf(await bob.call("s__seen")));
      const stop = new AbortController();
      const hanging = ann.call("s__hang", {}, { signal: stop.signal }).catch(() => {});
      await expect.poll(seen).toMatchObject({ hanging: 1 });
      expect([textOf(await bob.call("s__ask", { message: "?" })), asked]).toEqual([
        '{"action":"decline"}',
        [],
      ]);
      stop.abort();
      await hanging;
      await expect.poll(seen).toMatchObject({ cancelled: 1 });
      const ask = async () => textOf(await bob.call("s__ask", { message: "?" }));
      expect([await ask(), asked]).toEqual(['{"action":"decline"}', []]);
      await bob.call("s__release");
      await expect.poll(ask).toBe('{"action":"cancel"}');
      expect(asked).toEqual(["bob"]);
    },
  );

  test("it needs a token", async () => {
    await expect(serveHttp(await gatewayOf(sandbox()), { listen: "127.0.0.1:0" })).rejects.toMatchObject({
      code: "TOKEN_REQUIRED",
    });
  });
});

describe("servers in trouble", () => {
  test("killing one mid-call fails that call clearly, and disturbs no other", async () => {
    const { call } = await connectClient(OLD, await gatewayOf(sandbox(), { a: stub(), b: stub({ b: 1 }) }));
    const pidOf = async (server) => Number(textOf(await call(`${server}__pid`)));
    const [a, b] = [await pidOf("a"), await pidOf("b")];
    const [doomed, bystander] = [call("a__hang"), call("b__hang").catch(() => {})];
    await expect.poll(async () => JSON.parse(textOf(await call("a__seen"))).hanging).toBe(1);
    process.kill(a, "SIGKILL");
    expect(await doomed).toEqual({
      isError: true,
      content: [{ type: "text", text: expect.stringMatching(/^"a" was ended by SIGKILL\n.*is lost/) }],
    });
    expect(await pidOf("a")).toBeGreaterThan(0);
    expect([await pidOf("b"), await Promise.race([bystander, "running"])]).toEqual([b, "running"]);
  });

  test("a slow one is left out of the listing, is announced when it comes, and a call to it waits", async () => {
    const [slow, fast] = [await mockHttp(), await mockHttp()];
    const held = slow.holdListing();
    const gateway = await gatewayOf(
      sandbox(),
      { slow: slow.entry, fast: fast.entry, dead: { command: "no-such-program" } },
      { listingWaitMs: 50 },
    );
    const release = await held;
    const client = await connectClient(OLD, gateway);
    await expect.poll(() => relayedTools(client)).toEqual(["fast__echo"]);
    const waiting = client.call("slow__late");
    client.notifications.length = 0;
    release([toolNamed("late")]);
    expect(textOf(await waiting)).toBe("called late");
    await expect.poll(() => heardOfTools(client)).toBe(true);
  });

  test("a broken file is reported once, and the rest is served", async () => {
    const [box, warnings] = [sandbox(), []];
    box.write(".mcp.json", "{\n  oops");
    const logger = { debug() {}, info() {}, error() {}, warn: (text) => warnings.push(text) };
    const gateway = await gatewayOf(box, { s: (await mockHttp()).entry }, { logger });
    await gateway.yard.reload();
    expect([await relayedTools(await connectClient(OLD, gateway)), warnings]).toEqual([
      ["s__echo"],
      [expect.stringContaining(".mcp.json:2")],
    ]);
  });

  test("a server's own error keeps its code and data", async () => {
    const mock = await mockHttp();
    const error = { code: -32001, message: "Out of credit", data: { left: 0 } };
    mock.intercept = (_, response, { id, method }) =>
      method === "tools/call" &&
      response
        .setHeader("content-type", "application/json")
        .end(JSON.stringify({ jsonrpc: "2.0", id, error }));
    const url = await onHttp(await gatewayOf(sandbox(), { s: mock.entry }));
    expect((await rpc(url, "modern", "tools/call", { name: "s__echo" })).error).toEqual(error);
    expect((await rpc(url, "modern", "tools/call", { name: "s__eho" })).error).toEqual({
      code: -32602,
      message: expect.stringContaining('"s__echo"'),
    });
  });
});

describe("what it lists", () => {
  test("with defer, only alwaysLoad tools, and a search never changes that", async () => {
    const mock = await mockHttp([toolNamed("echo"), toolNamed("secret")]);
    const servers = {
      hot: { ...mock.entry, alwaysLoad: true, includeTools: ["echo"] },
      cold: { ...mock.entry, excludeTools: ["secret"] },
    };
    const { client, call } = await connectClient(NEW, await gatewayOf(sandbox(), servers, { defer: true }));
    const { tools } = await client.listTools();
    expect(tools.map(({ name }) => name)).toEqual([
      "McpConfig",
      "RefreshMcpTools",
      "ListMcpResources",
      "ReadMcpResource",
      "SearchMcpTools",
      "CallMcpTool",
      "CallReadOnlyMcpTool",
      "hot__echo",
    ]);
    expect(tools.at(-1)).toEqual(toolNamed("hot__echo", { _meta: { "anthropic/alwaysLoad": true } }));
    expect((await call("SearchMcpTools", { query: "", server: "cold" })).structuredContent.tools).toEqual([
      toolNamed("cold__echo", { server: "cold", callWith: "CallMcpTool" }),
    ]);
    expect(textOf(await call("CallMcpTool", { name: "cold__echo" }))).toBe("called echo");
    expect(await call("CallMcpTool", { name: "cold__secret" })).toMatchObject({ isError: true });
    await expect(call("hot__secret")).rejects.toThrow("No tool");
    expect([
      (await client.listTools(undefined, { cacheMode: "refresh" })).tools,
      mock.count("tools/call"),
    ]).toEqual([tools, 1]);
  });

  test("not an excluded server, which is never started", async () => {
    const [box, kept, left, warnings] = [sandbox(), await mockHttp(), await mockHttp(), []];
    const logger = { debug() {}, info() {}, error() {}, warn: (text) => warnings.push(text) };
    const servers = { kept: kept.entry, left: left.entry };
    const client = await connectClient(
      OLD,
      await gatewayOf(box, servers, { exclude: ["left", "lfet"], logger }),
    );
    expect(await relayedTools(client)).toEqual(["kept__echo"]);
    await expect(client.call("left__echo")).rejects.toThrow("No tool");
    expect([left.requests, warnings]).toEqual([[], ['There is no server named "lfet" to exclude']]);
  });

  test("as a bridge, one server's own names and nothing else", async () => {
    const [box, mock] = [sandbox(), await mockHttp([toolNamed("get.weather")])];
    const gateway = await gatewayOf(
      box,
      { s: mock.entry, other: stub({ pids: box.path("pids") }) },
      { only: ["s"], prefix: false },
    );
    const { client, call } = await connectClient(OLD, gateway);
    expect([(await client.listTools()).tools, textOf(await call("get.weather")), box.exists("pids")]).toEqual(
      [mock.tools, "called get.weather", false],
    );
  });

  test("as a bridge to a server that needs a sign-in, its tools come once someone has signed in", async () => {
    const [box, mock] = [sandbox(), await oauthMock()];
    const gateway = await gatewayOf(box, { s: { url: mock.url } }, { only: ["s"], prefix: false });
    const client = await connectClient(OLD, gateway);
    expect(textOf(await client.call("hello"))).toContain("mcpyard login s");
    await signIn(gateway.yard.connection("s").server, { ...box.host, ...atTheBrowser });
    await expect.poll(() => heardOfTools(client)).toBe(true);
    expect(textOf(await client.call("hello"))).toBe("hello done");
  });

  test("a list too large for one message comes in pages", async () => {
    const tools = Array.from({ length: 12 }, (_, n) =>
      toolNamed(`t${n}`, { description: "x".repeat(1 << 20) }),
    );
    const { client } = await connectClient(
      OLD,
      await gatewayOf(sandbox(), { s: (await mockHttp(tools)).entry }, { cache: false }),
    );
    const first = await client.listTools();
    const second = await client.listTools({ cursor: first.nextCursor });
    expect([first.tools.length + second.tools.length, second.tools.at(-1).name, second.nextCursor]).toEqual([
      16,
      "s__t11",
      undefined,
    ]);
  });

  test("a URI that two servers have is told apart, and never read from the wrong one", async () => {
    const servers = {};
    for (const name of ["a", "b c"]) {
      const mock = await mockHttp();
      mock.capabilities.resources = {};
      mock.methods["resources/list"] = () => ({
        resources: ["doc://both", `doc://${name[0]}`].map((uri) => ({ uri, name })),
      });
      mock.methods["resources/templates/list"] = () => ({ resourceTemplates: [] });
      mock.methods["resources/read"] = ({ uri }) => ({ contents: [{ uri, text: name }] });
      mock.methods["tools/call"] = () => ({
        content: [{ type: "resource_link", name, uri: "doc://unlisted" }],
      });
      servers[name] = mock.entry;
    }
    const { client, call } = await connectClient(NEW, await gatewayOf(sandbox(), servers));
    const { resources } = await client.listResources();
    expect(resources.map(({ uri }) => uri)).toEqual([
      "mcpyard://gateway/a/doc://both",
      "doc://a",
      "mcpyard://gateway/b%20c/doc://both",
      "doc://b",
    ]);
    for (const { uri, name } of resources)
      expect(await client.readResource({ uri })).toMatchObject({ contents: [{ uri, text: name }], ttlMs: 0 });
    await expect(client.readResource({ uri: "doc://both" })).rejects.toThrow(
      "mcpyard://gateway/a/doc://both",
    );
    await call("a__echo");
    expect((await client.readResource({ uri: "doc://unlisted" })).contents[0].text).toBe("a");
  });

  test("its own URL in the config is left out", async () => {
    const box = sandbox();
    const gateway = await gatewayOf(box);
    box.write(box.userConfig, {
      mcpServers: { me: { url: await onHttp(gateway) }, s: (await mockHttp()).entry },
    });
    await expect.poll(() => gateway.yard.findConnection("me")?.error?.code).toBe("SERVER_IS_GATEWAY");
    expect(await relayedTools(await connectClient(OLD, gateway))).toEqual(["s__echo"]);
  });
});

test("a subscription reaches a server on the newest revision, outlasts a reconnect, and ends with its client", async () => {
  const watched = new Set();
  const resources = {
    list: () => ({ resources: [{ uri: "doc://a", name: "a" }] }),
    read: () => ({ contents: [] }),
    watch: (uri) => watched.add(uri) && (() => watched.delete(uri)),
  };
  const upstream = createServer({ name: "docs", resources });
  const gateway = await gatewayOf(sandbox(), { s: { url: await onHttp(upstream) } });
  const { client, subscribe, notifications } = await connectClient(OLD, gateway);
  await subscribe(["doc://a"]);
  await expect.poll(() => watched.size).toBe(1);
  await gateway.yard.reconnect("s");
  await expect
    .poll(() => upstream.changed.resource("doc://a") ?? notifications.at(-1)?.params?.uri)
    .toBe("doc://a");
  await client.close();
  await expect.poll(() => watched.size).toBe(0);
});
