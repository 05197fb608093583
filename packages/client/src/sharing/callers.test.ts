import { join } from "node:path";
import { parseExact, stringifyExact } from "@mcpyard/core";
import { cliPath, repoRoot } from "@mcpyard/testing";
import { CLIENT_KINDS, connectClient } from "@mcpyard/testing/mcp-clients";
import { sharingBox } from "@mcpyard/testing/sharing";
import { everything, pidsIn, stub, textOf } from "@mcpyard/testing/upstreams";
import { yardOf } from "@mcpyard/testing/yards";
import { describe, expect, test } from "vitest";

const program = (file, ...args) => ({
  command: process.execPath,
  args: [join(repoRoot, "test/support", file), ...args],
});
const valueIn = (result) => JSON.parse(textOf(result));
const callerOf = async (box, options) => (await yardOf(box, undefined, options)).connection("s");
const answering = (name, asked) => (question) =>
  asked.push(question.message) && { action: "accept", content: { name } };

describe.each([
  ["2025", program("stateful-server.mjs", "legacy")],
  ["2026", program("stateful-server.mjs")],
])("a server of %s", (year, entry) => {
  test("gives each caller its own answers, progress, cancellations and resource updates", async () => {
    const box = sharingBox({ s: entry });
    const [a, b] = [await callerOf(box), await callerOf(box)];
    const state = async () => valueIn(await b.callTool("state"));
    const [progress, abort] = [{ a: [], b: [] }, new AbortController()];
    const hold = (caller, label, signal) =>
      caller.callTool(
        "hold",
        { label },
        { signal, onProgress: ({ message }) => progress[label].push(message) },
      );
    const [ofA, ofB] = [hold(a, "a", abort.signal).catch((error) => error.code), hold(b, "b")];
    await expect.poll(() => progress).toEqual({ a: ["a"], b: ["b"] });
    expect([a, b].map(({ details }) => details.protocolVersion.slice(0, 4))).toEqual([year, year]);
    abort.abort();
    await expect.poll(state).toMatchObject({ held: ["b"], cancelled: ["a"] });
    await a.callTool("release", { label: "b" });
    expect([await ofA, valueIn(await ofB)]).toEqual(["CANCELLED", "b"]);

    const updates = { a: new Set(), b: new Set() };
    a.on("resourceUpdated", (uri) => updates.a.add(uri)).watchResource("note://both");
    b.on("resourceUpdated", (uri) => updates.b.add(uri)).watchResource("note://both");
    a.watchResource("note://a");
    async function touchAll() {
      for (const uri of ["note://a", "note://both"]) await b.callTool("touch", { uri });
      return { a: [...updates.a].sort(), b: [...updates.b] };
    }
    await expect.poll(touchAll).toEqual({ a: ["note://a", "note://both"], b: ["note://both"] });
    await a.close();
    updates.b.clear();
    if (year === "2025") await expect.poll(state).toMatchObject({ watched: ["note://both"] });
    await expect.poll(async () => (await touchAll()).b).toEqual(["note://both"]);
  });

  test("keeps one state for agents of every kind and the command line, and asks only the one that calls", async () => {
    const box = sharingBox({ s: entry });
    const args = [cliPath, "gateway", "--only", "s", "--no-prefix"];
    const bridge = { command: process.execPath, args, cwd: box.cwd, env: box.env };
    const asked = CLIENT_KINDS.map(() => []);
    const agents = await Promise.all(
      CLIENT_KINDS.map((kind, at) => connectClient(kind, bridge, { onElicit: answering(kind, asked[at]) })),
    );
    for (const [at, agent] of agents.entries()) {
      expect(valueIn(await agent.call("count"))).toBe(at + 1);
      expect(valueIn(await agent.call("ask", { message: `for ${at}` })).content.name).toBe(CLIENT_KINDS[at]);
    }
    expect(asked).toEqual([["for 0"], ["for 1"], ["for 2"]]);
    expect(await box.call("s count")).toBe("4");
  });

  test("cancels the call of a caller that is killed, and goes on for the rest", async () => {
    const box = sharingBox({ s: entry });
    const other = await callerOf(box);
    const state = async () => valueIn(await other.callTool("state"));
    const doomed = box.start(["call", "s", "hold", "label=doomed"]);
    await expect.poll(state).toMatchObject({ held: ["doomed"] });
    doomed.child.kill("SIGKILL");
    await expect.poll(state).toMatchObject({ held: [], cancelled: ["doomed"] });
  });
});

test("a question that could be for either of two callers reaches neither", async () => {
  const box = sharingBox({ s: stub() });
  const [asked, warnings] = [[], []];
  const logger = { debug() {}, info() {}, error() {}, warn: (text) => warnings.push(text) };
  const [a, b] = [
    await callerOf(box, { onElicit: answering("a", asked) }),
    await callerOf(box, { onElicit: answering("b", asked), logger }),
  ];
  const hanging = a.callTool("hang");
  await expect.poll(async () => valueIn(await b.callTool("seen")).hanging).toBe(1);
  expect(valueIn(await b.callTool("ask", { message: "whose?" }))).toEqual({ action: "decline" });
  expect(warnings).toEqual([expect.stringContaining("another of its callers")]);
  await b.callTool("release");
  await hanging;
  expect(valueIn(await b.callTool("ask", { message: "b's" })).content).toEqual({ name: "b" });
  expect(asked).toEqual(["b's"]);
});

test("a caller that leaves in the middle of a question does not block the next one's", async () => {
  const box = sharingBox({ s: program("stateful-server.mjs", "legacy") });
  const asked = [];
  const leaving = await callerOf(box, { onElicit: () => new Promise(() => void leaving.close()) });
  await expect(leaving.callTool("ask", { message: "first" })).rejects.toThrow();
  const next = await callerOf(box, { onElicit: answering("next", asked) });
  await expect
    .poll(async () => valueIn(await next.callTool("ask", { message: "second" })).action)
    .toBe("accept");
  expect(asked).toEqual(["second"]);
});

test("rules and the log stay with each caller", async () => {
  const box = sharingBox({ s: stub() });
  const [strict, free] = [
    await callerOf(box, { policy: { s: { tools: { echo: "deny" } } } }),
    await callerOf(box, { log: { enabled: false } }),
  ];
  expect(textOf(await strict.callTool("pid"))).toBe(textOf(await free.callTool("pid")));
  await expect(strict.callTool("echo")).rejects.toMatchObject({ code: "TOOL_DENIED" });
  expect(textOf(await free.callTool("echo", { text: "hi" }))).toBe("hi");
  const logged = async () =>
    (await box.run(["logs", "--json"])).stdout
      .trim()
      .split("\n")
      .flatMap((line) => JSON.parse(line).outcome ?? []);
  await expect.poll(logged).toEqual(["ok", "denied"]);
});

test("numbers keep their digits, and unknown fields stay", async () => {
  const caller = await callerOf(sharingBox({ s: program("raw-server.mjs") }));
  const raw = '"content":[],"structuredContent":{"id":9223372036854775807,"one":1.0},"x-own":null';
  const result = await caller.callTool("raw", { raw, nested: parseExact('{"id":18446744073709551615}') });
  expect(stringifyExact(result)).toContain(raw);
  expect(result.received).toContain('{"id":18446744073709551615}');
});

test("a published server runs a task, and a new tool reaches every caller", async () => {
  const box = sharingBox({ s: stub(), all: everything() });
  const [a, b] = [await yardOf(box), await yardOf(box)];
  const research = a.connection("all").callTool("simulate-research-query", { topic: "owls" });
  await b.connection("s").connect();
  await a.connection("s").callTool("grow", { name: "fresh" });
  await expect.poll(() => b.findTool("mcp__s__fresh")).toBeDefined();
  expect(textOf(await research)).toContain("owls");
});

test.each(["ignore", "exit"])(
  "callers who come at once share a server that meets the probe with %s",
  async (onUnknown) => {
    const box = sharingBox({ s: stub({ onUnknown, pids: "pids" }) });
    const callers = await Promise.all([1, 2, 3].map(() => callerOf(box)));
    const pids = await Promise.all(
      callers.map(async (caller) => Number(textOf(await caller.callTool("pid")))),
    );
    expect(new Set(pids)).toEqual(new Set([pidsIn(box.path("pids")).at(-1)]));
  },
);

test("an answer over the limit fails its own call, and a crash shows its last words to each caller, masked", async () => {
  const box = sharingBox({ s: { ...stub(), env: { API_KEY: "planted-0123456789" } } });
  const [a, b] = [await callerOf(box), await callerOf(box)];
  await expect(a.callTool("big", { bytes: 65 * 2 ** 20 })).rejects.toMatchObject({ code: "LIMIT_EXCEEDED" });
  const before = textOf(await b.callTool("pid"));
  const error = await a.callTool("crash").catch((thrown) => thrown);
  expect([error.code, error.message]).toEqual(["SERVER_EXITED", '"s" exited with code 3']);
  expect(error.hint).toMatch(/fatal: \*+/);
  await expect.poll(() => b.state).toBe("failed");
  await expect(b.callTool("pid")).rejects.toMatchObject({ code: "SERVER_RESTARTED" });
  const after = textOf(await b.callTool("pid"));
  expect([after === before, textOf(await a.callTool("pid"))]).toEqual([false, after]);
});

test("reconnect starts a new process, and a second caller's reconnect keeps that one", async () => {
  const box = sharingBox({ s: stub({ pids: "pids" }) });
  const [a, b] = [await callerOf(box), await callerOf(box)];
  await Promise.all([a.connect(), b.connect()]);
  await a.reconnect();
  await b.reconnect();
  expect(pidsIn(box.path("pids")).slice(1)).toEqual([b.details.pid]);
  expect(a.details.pid).toBe(b.details.pid);
});

test("a program that is missing gives the usual error, and nothing stays", async () => {
  const box = sharingBox({ s: { command: "no-such-program" } });
  await expect((await callerOf(box)).connect()).rejects.toMatchObject({ code: "COMMAND_NOT_FOUND" });
  await expect.poll(box.keepers).toEqual([]);
});
