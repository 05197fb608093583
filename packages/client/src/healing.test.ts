import { explainError } from "@mcpyard/core";
import { sandbox } from "@mcpyard/testing";
import { pidsIn, stub, textOf } from "@mcpyard/testing/upstreams";
import { mockHttp, toolNamed, yardOf } from "@mcpyard/testing/yards";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { Backoff, despiteStalls } from "./retry.js";

const outcome = (call) =>
  call.then(
    () => "ok",
    ({ code }) => code,
  );

describe("a crash", () => {
  async function crashing(options?) {
    const box = sandbox();
    const connection = (await yardOf(box, { s: stub({ pids: box.path("pids") }) }, options)).connection("s");
    return { connection, box, call: (tool, caller?) => outcome(connection.callTool(tool, {}, { caller })) };
  }

  test("each caller learns of it once, by its running call or by its next, which is not sent", async () => {
    const { call, connection } = await crashing();
    expect([await call("echo", "ann"), await call("crash", "bob")]).toEqual(["ok", "SERVER_EXITED"]);
    expect([
      await call("hang", "ann"),
      await call("echo", "ann"),
      await call("echo", "bob"),
      await call("echo", "new"),
    ]).toEqual(["SERVER_RESTARTED", "ok", "ok", "ok"]);
    expect(JSON.parse(textOf(await connection.callTool("seen"))).hanging).toBe(0);
  });

  test("autoReconnect leaves the notice out", async () => {
    const { call } = await crashing({ autoReconnect: true });
    expect([await call("echo", "ann"), await call("crash", "bob"), await call("echo", "ann")]).toEqual([
      "ok",
      "SERVER_EXITED",
      "ok",
    ]);
  });

  test("the fifth in a minute leaves it down until it is reconnected", async () => {
    const { call, connection, box } = await crashing();
    for (let count = 0; count < 5; count++) expect(await call("crash")).toBe("SERVER_EXITED");
    expect([await call("echo"), pidsIn(box.path("pids")).length]).toEqual(["SERVER_DOWN", 5]);
    await connection.reconnect();
    expect(await call("echo")).toBe("ok");
  });
});

test("a failed start names the secrets that were withheld, and is tried again with no call", async () => {
  const box = sandbox();
  const { command, args } = stub();
  const entry = { command: "sh", args: ["-c", 'test -e up && exec "$@"', "sh", command, ...args] };
  const yard = await yardOf(box, { s: entry }, { watch: true, env: { OTHER_API_KEY: "planted" } });
  expect(await yard.connection("s").connect().catch(explainError)).toMatch(/OTHER_API_KEY.*inheritEnv/);
  box.write("up", "");
  await expect.poll(() => yard.findTool("mcp__s__echo")).toBeDefined();
});

test.each(["", '{"mcpServers": {'])(
  "a config that is saved as %j stops nothing, and is reported",
  async (saved) => {
    const box = sandbox();
    const yard = await yardOf(box, { s: stub() });
    const pid = textOf(await yard.callTool("mcp__s__pid"));
    box.write(box.userConfig, saved);
    await yard.reload();
    expect([textOf(await yard.callTool("mcp__s__pid")), yard.servers.problems[0].source]).toEqual([
      pid,
      box.userConfig,
    ]);
  },
);

describe("lists", () => {
  test("a call of an unknown tool asks again, and so does an hour's silence", async () => {
    vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
    onTestFinished(() => void vi.useRealTimers());
    const mock = await mockHttp();
    const yard = await yardOf(sandbox(), { s: mock.entry });
    await yard.listTools();
    mock.tools = [toolNamed("first")];
    expect(textOf(await yard.callTool("mcp__s__first"))).toBe("called first");
    mock.tools = [toolNamed("second")];
    vi.advanceTimersByTime(3_600_000);
    await expect.poll(() => yard.findTool("mcp__s__second")).toBeDefined();
  });

  test.each([
    [0, "new"],
    [3_600_000, "echo"],
  ])("with a ttlMs of %i, the next process lists %s", async (ttlMs, listed) => {
    const [box, mock] = [sandbox(), await mockHttp()];
    mock.methods["tools/list"] = () => ({ tools: mock.tools, ttlMs });
    const first = await yardOf(box, { s: mock.entry });
    await first.listTools();
    await first.close();
    mock.tools = [toolNamed("new")];
    expect(await (await yardOf(box)).listTools()).toMatchObject([{ tool: listed }]);
  });

  test("resources are read live unless the cache is asked for, and a refused subscription is made later", async () => {
    const mock = await mockHttp();
    let [uri, subscriptions] = ["note:1", 0];
    mock.capabilities = { resources: { subscribe: true } };
    mock.methods["resources/list"] = () => ({ resources: [{ name: "note", uri }] });
    mock.methods["resources/templates/list"] = () => ({ resourceTemplates: [] });
    mock.methods["resources/subscribe"] = () =>
      ++subscriptions < 3 ? Promise.reject(new Error("busy")) : {};
    const yard = await yardOf(sandbox(), { s: mock.entry });
    await yard.listResources();
    uri = "note:2";
    expect([await yard.listResources({ refresh: false }), await yard.listResources()]).toMatchObject([
      [{ uri: "note:1" }],
      [{ uri }],
    ]);
    const updated = new Promise((resolve) => yard.connection("s").on("resourceUpdated", resolve));
    yard.connection("s").watchResource(uri);
    expect([await updated, subscriptions]).toEqual([uri, 3]);
  });
});

describe("when to try again", () => {
  function withFakeTime() {
    vi.useFakeTimers();
    onTestFinished(() => void vi.useRealTimers());
  }

  test("pauses stay under five seconds for a minute, and then grow to five minutes", () => {
    withFakeTime();
    const [backoff, began, tries] = [new Backoff(), Date.now(), [0]];
    const fail = () => backoff.later(() => tries.push(Date.now() - began) && fail());
    fail();
    vi.advanceTimersByTime(4 * 3_600_000);
    const pauses = tries.slice(1).map((time, index) => time - tries[index]);
    expect(Math.max(...pauses.filter((_, index) => tries[index] < 60_000))).toBeLessThan(5_000);
    expect([pauses[0], pauses.at(-1)]).toEqual([250, 300_000]);
  });

  test("a slow first try still wins, and the tries beside it are ended", async () => {
    withFakeTime();
    const signals = [];
    const slow = (signal) => new Promise((resolve) => setTimeout(resolve, 10_000, signals.push(signal)));
    const result = despiteStalls(slow);
    await vi.advanceTimersByTimeAsync(10_000);
    expect([await result, signals.map(({ aborted }) => aborted)]).toEqual([1, [false, true, true]]);
  });
});
