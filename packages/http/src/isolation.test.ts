// Callers share one SDK instance. Nothing of one may reach another.
import { handshake, message, openStream, post, rpc } from "@mcpyard/testing/mcp-requests";
import { probeOnHttp } from "@mcpyard/testing/probe-server";
import fc from "fast-check";
import { expect, test } from "vitest";

const hold = (label) => ({ name: "hold", arguments: { label }, _meta: { progressToken: 7 } });

async function openSession(url, capabilities) {
  const response = await fetch(url, post("legacy", "initialize", handshake(capabilities)));
  await response.text();
  return { "mcp-session-id": response.headers.get("mcp-session-id") };
}

function notify(url, era, method, params, headers) {
  const body = JSON.stringify({ ...message(era, method, params), id: undefined });
  return fetch(url, { ...post(era, method, params, { headers }), body });
}

test("callers with equal ids and progress tokens each get their own, in any order", async () => {
  const { url, seen } = await probeOnHttp({}, { sessions: true });
  const caller = fc.record({
    kind: fc.constantFrom("modern", "legacy", "session"),
    leaves: fc.boolean(),
    turn: fc.nat(),
  });
  let round = 0;
  const property = fc.asyncProperty(fc.array(caller, { minLength: 2, maxLength: 8 }), async (plans) => {
    round++;
    const callers = await Promise.all(
      plans.map(async (plan, index) => {
        const label = `${round}-${index}`;
        const era = plan.kind === "modern" ? "modern" : "legacy";
        const capabilities = { experimental: { [label]: {} } };
        const headers = {
          "x-tenant": label,
          ...(plan.kind === "session" && (await openSession(url, capabilities))),
        };
        const stream = await openStream(url, post(era, "tools/call", hold(label), { capabilities, headers }));
        return {
          ...plan,
          label,
          era,
          headers,
          stream,
          capabilities: plan.kind === "legacy" ? {} : capabilities,
        };
      }),
    );
    for (const { kind, leaves, label, era, headers, stream, capabilities } of callers.sort(
      (a, b) => a.turn - b.turn,
    )) {
      const { call, release } = seen.held.get(label);
      expect(call.signal.aborted).toBe(false);
      if (leaves) {
        if (kind === "session") await notify(url, era, "notifications/cancelled", { requestId: 1 }, headers);
        else stream.close();
        await expect.poll(() => call.signal.aborted, { interval: 1 }).toBe(true);
        await stream.ended;
        continue;
      }
      release();
      await stream.ended;
      const [progress, answer, ...more] = stream.messages();
      expect(progress.params).toEqual({ progressToken: 7, progress: 1, message: label });
      expect(answer).toMatchObject({ id: 1, result: { structuredContent: { label, era, tenant: label } } });
      expect(answer.result.structuredContent.capabilities).toEqual(capabilities);
      expect(answer.result.resultType).toBe(era === "modern" ? "complete" : undefined);
      expect(more).toEqual([]);
    }
  });
  await fc.assert(property, { numRuns: 15 });
});

test.each(["modern", "legacy"])("nobody else can cancel a %s call, by any id", async (era) => {
  const { url, seen } = await probeOnHttp({}, { sessions: true });
  const stream = await openStream(url, post(era, "tools/call", hold("a"), { id: 2 }));
  const session = await openSession(url);
  for (const requestId of [0, 1, 2, "1"]) {
    for (const [from, headers] of [["modern"], ["legacy"], ["legacy", session]]) {
      expect((await notify(url, from, "notifications/cancelled", { requestId }, headers)).status).toBe(202);
    }
  }
  seen.held.get("a").release();
  await stream.ended;
  expect(seen.aborted).toEqual([]);
  expect(stream.messages()[1]).toMatchObject({ id: 2, result: {} });
});

test("one client's handshake tells nothing about the next, and gives no session", async () => {
  const { url } = await probeOnHttp();
  for (const version of ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"]) {
    const response = await fetch(url, post("legacy", "initialize", handshake({ elicitation: {} }, version)));
    expect(response.headers.has("mcp-session-id")).toBe(false);
    expect((await response.json()).result.protocolVersion).toBe(version);
  }
  const { result } = await rpc(url, "legacy", "tools/call", { name: "whoami" });
  expect(result.structuredContent).toEqual({ era: "legacy", capabilities: {} });
});

test("an older client's GET stream carries every change, and nothing of anyone's call", async () => {
  const { url, server, seen } = await probeOnHttp();
  const bystander = await openStream(url);
  const answer = rpc(url, "legacy", "tools/call", hold("a"), { headers: { accept: "application/json" } });
  await expect.poll(() => seen.held.size).toBe(1);
  const { call, release } = seen.held.get("a");
  await expect(call.context.mcpReq.send({ method: "roots/list" })).rejects.toThrow("without a session");
  release();
  expect((await answer).result.structuredContent.label).toBe("a");
  call.progress({ progress: 2 });
  server.changed.resource("probe://any");
  await expect
    .poll(bystander.messages)
    .toEqual([{ jsonrpc: "2.0", method: "notifications/resources/updated", params: { uri: "probe://any" } }]);
});

test("only the session that was asked can answer", async () => {
  const { url } = await probeOnHttp({}, { sessions: true });
  const [asked, other] = [
    await openSession(url, { elicitation: {} }),
    await openSession(url, { elicitation: {} }),
  ];
  const params = { name: "ask", arguments: { questions: ["Sure?"] } };
  const stream = await openStream(url, post("legacy", "tools/call", params, { headers: asked }));
  await expect.poll(stream.messages).toMatchObject([{ method: "elicitation/create" }]);
  for (const [headers, action] of [
    [other, "accept"],
    [{}, "accept"],
    [asked, "decline"],
  ]) {
    const body = JSON.stringify({ jsonrpc: "2.0", id: stream.messages()[0].id, result: { action } });
    await fetch(url, { ...post("legacy", "", {}, { headers }), body });
  }
  await stream.ended;
  expect(stream.messages()[1].result.structuredContent).toEqual({ answers: [{ action: "decline" }] });
});

test("a session outlives its sockets, and is a 404 once ended", async () => {
  const { url, server } = await probeOnHttp({}, { sessions: true });
  const headers = await openSession(url);
  const get = () => openStream(url, { headers: { ...headers, accept: "text/event-stream" } });
  const [first, second] = [await get(), await get()];
  expect(await first.ended).toBe("ended");
  server.changed.tools();
  await expect.poll(() => second.messages().length).toBe(1);
  second.close();
  expect((await rpc(url, "legacy", "ping", {}, { headers })).status).toBe(200);
  expect((await fetch(url, { method: "DELETE", headers })).status).toBe(200);
  expect((await rpc(url, "legacy", "ping", {}, { headers })).status).toBe(404);
});

test("a call that its session cancels ends as a stream with no answer", async () => {
  const { url, seen } = await probeOnHttp({}, { sessions: true });
  const headers = await openSession(url);
  const params = { name: "hold", arguments: { label: "a" } };
  const opening = openStream(url, post("legacy", "tools/call", params, { headers }));
  await expect.poll(() => seen.held.has("a")).toBe(true);
  await notify(url, "legacy", "notifications/cancelled", { requestId: 1 }, headers);
  const { response, ended, messages } = await opening;
  expect([response.status, response.headers.get("content-type")]).toEqual([200, "text/event-stream"]);
  expect([await ended, messages()]).toEqual(["ended", []]);
});
