import { once } from "node:events";
import { connect, createServer } from "node:net";
import { isRunning, sandbox } from "@mcpyard/testing";
import { stub } from "@mcpyard/testing/upstreams";
import { expect, onTestFinished, test } from "vitest";
import { Link } from "../link.js";
import { PROTOCOL } from "../protocol.js";
import { Keeper } from "./keeper.js";
import { LIMITS } from "./limits.js";

/** A keeper in this process, and callers that speak to it line by line. */
async function setUp(idleMs = 60_000) {
  const box = sandbox();
  const state = { isRetired: false };
  const keeper = new Keeper({
    version: "1.9.0",
    proof: "",
    idleMs,
    stalledMs: 1_000,
    onRetired: () => Object.assign(state, { isRetired: true }),
  });
  const server = createServer((socket) => keeper.accept(socket)).listen(box.path("socket"));
  await once(server, "listening");
  onTestFinished(() => keeper.retire("").then(() => void server.close()));
  async function greet(hello = {}) {
    const socket = connect(box.path("socket"));
    const link = new Link(socket, Number.POSITIVE_INFINITY);
    return { socket, link, welcome: await link.ask({ type: "hello", protocol: PROTOCOL, ...hello }) };
  }
  async function attach({ opens = true } = {}) {
    const { socket, link } = await greet();
    const plan = { ...stub(), cwd: box.cwd, env: box.env };
    const wanted = { key: "k", name: "s", plan, traits: {}, roots: [], offer: {}, maxMessageBytes: 1 };
    const { pid } = await link.ask({ type: "attach", wanted });
    const [received, reports] = [[], []];
    link.onMessage = (line) => received.push(JSON.parse(line));
    link.onControl = (report) => reports.push(report);
    if (opens) link.send({ type: "opened" });
    const send = (message) => link.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
    const call = (id, name, args = {}) =>
      send({ id, method: "tools/call", params: { name, arguments: args } });
    const answerTo = async (id) => {
      await expect.poll(() => received.some((message) => message.id === id)).toBe(true);
      return received.find((message) => message.id === id);
    };
    /** Makes the server say this. */
    const say = (id, message) =>
      call(id, "write", { stream: "stdout", line: `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n` });
    return { socket, link, pid, received, reports, send, call, say, answerTo };
  }
  return { state, greet, attach };
}

test("a server is stopped once it has had no caller for the idle time, and the keeper goes with it", async () => {
  const { state, attach } = await setUp(50);
  const { link, pid, call, answerTo } = await attach();
  await new Promise((resolve) => setTimeout(resolve, 150));
  call(1, "pid");
  expect((await answerTo(1)).result.content[0].text).toBe(`${pid}`);
  link.close();
  await expect.poll(() => [isRunning(pid), state.isRetired]).toEqual([false, true]);
});

test.each([
  [{ version: "1.10.0" }, true],
  [{ protocol: PROTOCOL + 1 }, true],
  [{ version: "1.9.0" }, false],
  [{ version: "1.2.0" }, false],
])("to a caller of %j, it makes way: %s", async (hello, makesWay) => {
  const { greet, attach } = await setUp();
  const { pid, reports } = await attach();
  const { welcome } = await greet(hello);
  expect([welcome === undefined, isRunning(pid)]).toEqual([makesWay, !makesWay]);
  expect(reports).toEqual(makesWay ? [{ type: "stopped", how: "was stopped for an upgrade" }] : []);
});

test("a first caller that stalls in its handshake keeps nobody out", async () => {
  const { attach } = await setUp();
  const [stalled, next] = [await attach({ opens: false }), await attach()];
  expect([isRunning(stalled.pid), isRunning(next.pid)]).toEqual([false, true]);
});

test("a caller cannot cancel, answer for or look at what is another's", async () => {
  const { attach } = await setUp();
  const [a, b] = [await attach(), await attach()];
  a.call(1, "raw", { result: { task: { taskId: "of-a" } } });
  await a.answerTo(1);
  a.call(2, "ask", { message: "for a" });
  const question = await a.answerTo("q0");
  b.send({ id: question.id, result: { action: "accept", content: { name: "b" } } });
  b.send({ method: "notifications/cancelled", params: { requestId: 2 } });
  b.send({ id: 1, method: "tasks/get", params: { taskId: "of-a" } });
  expect((await b.answerTo(1)).error.message).toBe("Task not found");
  b.say(2, { method: "notifications/tasks/status", params: { taskId: "of-a" } });
  b.call(3, "seen");
  expect(JSON.parse((await b.answerTo(3)).result.content[0].text).cancelled).toBe(0);
  a.send({ id: question.id, result: { action: "decline" } });
  expect((await a.answerTo(2)).result.content[0].text).toContain("decline");
  const notices = ({ received }) => received.filter(({ id }) => id === undefined).map(({ method }) => method);
  expect([notices(a), notices(b)]).toEqual([["notifications/tasks/status"], []]);
});

test("a caller that stops reading, or sends garbage, is let go, and the others are served", async () => {
  const { attach } = await setUp();
  const [stalled, rude, other] = [await attach(), await attach(), await attach()];
  stalled.socket.pause();
  for (let id = 0; id < 140; id++) stalled.call(id, "big", { bytes: 2 ** 20 });
  rude.link.write(
    `not json\n{"jsonrpc":"2.0","id":1,"method":"x","params":${"[".repeat(50_000)}${"]".repeat(50_000)}}\n!null\n`,
  );
  await rude.link.closed;
  other.call(1, "echo", { text: "served" });
  expect((await other.answerTo(1)).result.content[0].text).toBe("served");
  stalled.socket.resume();
  await stalled.link.closed;
  expect(stalled.received.length).toBeLessThan(140);
});

test("a request past a caller's limit is refused at once", async () => {
  const { attach } = await setUp();
  const { call, answerTo, received } = await attach();
  for (let id = 0; id <= LIMITS.requests; id++) call(id, "hang");
  expect((await answerTo(LIMITS.requests)).error.message).toContain("10000 requests");
  expect(received).toHaveLength(1);
});
