import { CLIENT_KINDS, connectClient } from "@mcpyard/testing/mcp-clients";
import { probeOnHttp, probeServer } from "@mcpyard/testing/probe-server";
import { describe, expect, test } from "vitest";

const cases = CLIENT_KINDS.flatMap((kind) => ["a direct connection", "HTTP"].map((via) => ({ kind, via })));

describe.each(cases)("$kind over $via", ({ kind, via }) => {
  async function connect(options = {}, definition = {}) {
    const own = { sessions: true, ...definition };
    const { server, seen, url } = via === "HTTP" ? await probeOnHttp({}, own) : probeServer(own);
    return { server, seen, ...(await connectClient(kind, url ?? server, options)) };
  }

  test("a handler knows who calls", async () => {
    const { call, isModern } = await connect({ capabilities: { roots: {} }, headers: { "x-tenant": "a" } });
    expect((await call("whoami")).structuredContent).toEqual({
      era: isModern ? "modern" : "legacy",
      client: kind,
      capabilities: { roots: {} },
      tenant: via === "HTTP" ? "a" : undefined,
    });
  });

  test("the handshake has the instructions, and stdio's capabilities only there", async () => {
    const { client } = await connect({}, { instructions: () => "Be brief" });
    expect(client.getInstructions()).toBe("Be brief");
    expect(client.getServerCapabilities().experimental).toEqual(
      via === "HTTP" ? undefined : { "probe/channel": {} },
    );
  });

  test("a raw source's schemas and results pass untouched", async () => {
    const inputSchema = {
      type: "object",
      $defs: { n: { type: "number" } },
      anyOf: [{ required: ["a"] }],
      "x-own": 1,
    };
    const tool = { name: "t", inputSchema, _meta: { "anthropic/alwaysLoad": true } };
    const result = {
      content: [{ type: "text", text: "é" }],
      structuredContent: { a: [1] },
      _meta: { k: 1 },
      own: 2,
    };
    const { client, call } = await connect(
      {},
      { tools: { list: () => ({ tools: [tool] }), call: () => result } },
    );
    expect((await client.listTools()).tools).toEqual([tool]);
    expect(await call("t")).toMatchObject(result);
  });

  test("completes arguments", async () => {
    const { client } = await connect();
    const params = { ref: { type: "ref/prompt", name: "hello" }, argument: { name: "a", value: "hi" } };
    expect((await client.complete(params)).completion.values).toEqual(["hi!"]);
  });

  test("progress arrives during a call, and cancelling aborts it", async () => {
    const { call, seen } = await connect();
    const abort = new AbortController();
    const onprogress = ({ message }) => abort.abort(`saw ${message}`);
    await expect(call("hold", { label: "a" }, { signal: abort.signal, onprogress })).rejects.toThrow("saw a");
    await expect.poll(() => seen.aborted).toEqual(["a"]);
  });

  test("a handler asks twice, and runs once", async () => {
    const onElicit = ({ message }) => ({ action: "accept", content: { name: `${message}!` } });
    const { call, seen } = await connect({ onElicit });
    const { answers } = (await call("ask", { questions: ["one", "two"] })).structuredContent;
    expect(answers.map((answer) => answer.content.name)).toEqual(["one!", "two!"]);
    expect(seen.runs).toBe(1);
  });

  test("a client that declares no elicitation is not asked", async () => {
    const { call } = await connect();
    expect(await call("ask", { questions: ["one"] })).toMatchObject({
      isError: true,
      content: [{ text: "The client cannot ask its user for input" }],
    });
  });

  test("changes reach a subscriber, who gets only its own resources", async () => {
    const { server, seen, client, subscribe, notifications } = await connect();
    await subscribe(["probe://a"]);
    expect([...seen.watched]).toEqual(["probe://a"]);
    // An older client opens its GET stream in the background.
    await expect.poll(() => server.changed.tools() ?? notifications.length).toBeGreaterThan(0);
    server.changed.resource("probe://b");
    server.changed.resource("probe://a");
    server.changed.resources();
    server.notifyStdio("notifications/probe", { n: 1 });
    server.changed.prompts();
    await expect.poll(() => notifications.at(-1).method).toBe("notifications/prompts/list_changed");
    const got = notifications.filter(({ method }) => !method.includes("tools"));
    expect(got.map(({ method, params }) => params?.uri ?? method.slice(14))).toEqual(
      ["probe://a", "resources/list_changed", via !== "HTTP" && "probe", "prompts/list_changed"].filter(
        Boolean,
      ),
    );
    await client.transport.terminateSession?.();
    await client.close();
    await expect.poll(() => seen.watched.size).toBe(0);
  });

  test("a caller without the tasks extension gets the ordinary result", async () => {
    const { call } = await connect();
    expect((await call("job")).structuredContent).toEqual({ as: "result" });
  });
});
