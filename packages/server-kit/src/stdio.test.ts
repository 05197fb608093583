import { PassThrough } from "node:stream";
import { handshake, message } from "@mcpyard/testing/mcp-requests";
import { probeServer } from "@mcpyard/testing/probe-server";
import { expect, test } from "vitest";
import { MAX_REQUEST_BYTES, serveStdio } from "./index.js";

async function serve() {
  const { server, seen } = probeServer();
  const [stdin, stdout] = [new PassThrough(), new PassThrough()];
  let output = "";
  stdout.on("data", (chunk) => {
    output += chunk;
  });
  const connection = await serveStdio(server, { stdin, stdout });
  const answers = () =>
    output
      .split("\n")
      .filter(Boolean)
      .map((line) => JSON.parse(line));
  let lastId = 100;
  async function ask(era, method, params, options) {
    const id = ++lastId;
    stdin.write(`${JSON.stringify(message(era, method, params, { id, ...options }))}\n`);
    await expect.poll(() => answers().some((answer) => answer.id === id), { interval: 2 }).toBe(true);
    return answers().find((answer) => answer.id === id);
  }
  return { server, seen, stdin, connection, answers, ask };
}

test("a call that is running at end of input is still answered", async () => {
  const { stdin, seen, connection, answers } = await serve();
  stdin.end(JSON.stringify(message("modern", "tools/call", { name: "hold", arguments: { label: "a" } })));
  await expect.poll(() => seen.held.has("a") && stdin.readableEnded).toBe(true);
  seen.held.get("a").release();
  await connection.closed;
  expect(answers()).toMatchObject([{ id: 1, result: { structuredContent: { label: "a" } } }]);
});

test("garbage and an oversized line cost only themselves", async () => {
  const { stdin, ask, answers } = await serve();
  stdin.write('not json\n{"not":"rpc"}\n');
  stdin.write(Buffer.alloc(MAX_REQUEST_BYTES, "x"));
  stdin.write(`x\n${JSON.stringify(message("legacy", "ping"))}\r\n`);
  await ask("legacy", "ping");
  expect(answers().map(({ id, error }) => error?.message ?? id)).toEqual([
    "Not a valid JSON-RPC message",
    "The message is larger than the limit of 16 MiB",
    1,
    101,
  ]);
});

test("the end of an oversized line is never taken for a message", async () => {
  const { stdin, ask, answers } = await serve();
  stdin.write(Buffer.alloc(MAX_REQUEST_BYTES + 1, "x"));
  stdin.write(`${JSON.stringify(message("legacy", "ping"))}\n`);
  await ask("legacy", "ping");
  expect(answers().map(({ id, error }) => error?.code ?? id)).toEqual([-32600, 101]);
});

test("results last a day, privately, unless they say less", async () => {
  const { ask } = await serve();
  const cacheOf = async (method, params) => {
    const { ttlMs, cacheScope } = (await ask("modern", method, params)).result;
    return `${ttlMs} ${cacheScope}`;
  };
  for (const method of ["server/discover", "tools/list", "prompts/list", "resources/list"]) {
    expect(await cacheOf(method)).toBe("86400000 private");
  }
  expect(await cacheOf("resources/read", { uri: "probe://a?ttl=0" })).toBe("0 private");
  expect(await cacheOf("resources/read", { uri: "probe://a?ttl=999999999" })).toBe("86400000 private");
});

test("an older client gets no cache fields, even from a relayed result", async () => {
  const { ask } = await serve();
  await ask("legacy", "initialize", handshake());
  const { result } = await ask("legacy", "resources/read", { uri: "probe://a?ttl=5" });
  expect(Object.keys(result)).toEqual(["contents"]);
});

test("an answer resumes only the request that asked, and only once", async () => {
  const { ask, seen } = await serve();
  const call = (questions, retry) =>
    ask(
      "modern",
      "tools/call",
      { name: "ask", arguments: { questions }, ...retry },
      { capabilities: { elicitation: {} } },
    );
  const inputResponses = { answer: { action: "accept", content: {} } };
  const first = (await call(["Remove a?"])).result;
  expect(first.inputRequests.answer.params.message).toBe("Remove a?");

  const other = await call(["Remove b?"], { requestState: first.requestState, inputResponses });
  expect(other.error.message).toMatch(/requestState/);
  const unanswered = (await call(["Remove a?"], { requestState: first.requestState })).result;
  expect(unanswered.inputRequests).toEqual(first.inputRequests);

  const retry = { requestState: unanswered.requestState, inputResponses };
  expect((await call(["Remove a?"], retry)).result.structuredContent).toEqual({
    answers: [inputResponses.answer],
  });
  expect((await call(["Remove a?"], retry)).error.message).toMatch(/requestState/);
  // An answer that nobody asked for is no answer.
  expect((await call(["Remove c?"], { inputResponses })).result.resultType).toBe("input_required");
  expect(seen.runs).toBe(2);
});

test("closing the server ends its connections and calls, and releases it once", async () => {
  const { server, seen, stdin, connection } = await serve();
  stdin.write(
    `${JSON.stringify(message("modern", "tools/call", { name: "hold", arguments: { label: "a" } }))}\n`,
  );
  await expect.poll(() => seen.held.size).toBe(1);
  await Promise.all([server.close(), server.close(), connection.closed]);
  expect(seen).toMatchObject({ aborted: ["a"], closed: 1 });
  await expect(serveStdio(server, { stdin, stdout: stdin })).rejects.toMatchObject({ code: "SERVER_CLOSED" });
});

test("an unknown tool's error suggests the nearest", async () => {
  const { ask } = await serve();
  expect((await ask("legacy", "tools/call", { name: "whoam" })).error).toEqual({
    code: -32602,
    message: 'Unknown tool "whoam". Did you mean "whoami"?',
  });
});
