import { readdirSync } from "node:fs";
import { basename, dirname } from "node:path";
import { isRunning, sandbox } from "@mcpyard/testing";
import { withUse } from "@mcpyard/testing/harness";
import { connectClient } from "@mcpyard/testing/mcp-clients";
import { rpc } from "@mcpyard/testing/mcp-requests";
import { script, scriptedProfile } from "@mcpyard/testing/scripted";
import { announcedUrl, onStdio, startOnHttp } from "@mcpyard/testing/serving";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { TasksClientExtension } from "@modelcontextprotocol/client/ext/tasks";
import { expect, onTestFinished, test } from "vitest";

const headers = { authorization: "Bearer open-sesame" };
const OVER_HTTP = ["mcp", "harness", "--transport", "http", "--listen", "127.0.0.1:0"];

function withWorker() {
  const box = sandbox();
  box.write(box.userConfig, { profiles: [scriptedProfile()] });
  return box;
}

async function startHarness(box) {
  const running = await startOnHttp(box, ["harness"], { env: { MCPYARD_TOKEN: "open-sesame" } });
  return { ...running, ...withUse(await connectClient("SDK 1.x", running.url, { headers })) };
}

test("over HTTP it needs its token, shares sessions among clients, and has no channel", async () => {
  const box = withWorker();
  expect(await box.run(OVER_HTTP)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("--token-file"),
  });

  box.write("~/.config/mcpyard/mcp-token", "open-sesame\n");
  const url = await announcedUrl(box.start([...OVER_HTTP, "--token-file", "~/.config/mcpyard/mcp-token"]));
  expect((await rpc(url, "modern", "tools/list")).status).toBe(401);
  const [one, two] = await Promise.all(
    ["SDK 1.x", "SDK 2.x, 2026"].map(async (kind) => withUse(await connectClient(kind, url, { headers }))),
  );
  const { session } = await one.spawn(script({ waitFor: box.path("go") }, { answer: "hi" }));
  const uri = `mcpyard://sessions/${session}/status`;
  for (const each of [one, two]) await each.subscribe([uri]);
  box.write("go", "");
  for (const { client, notifications } of [one, two]) {
    await expect.poll(() => notifications.map(({ params }) => params?.uri)).toContain(uri);
    expect(client.getServerCapabilities().experimental).toBeUndefined();
  }
  const next = await two.use("session_send", { session, prompt: script({ answer: "again" }), wait: true });
  expect(next.answer).toBe("again");
  const listed = await one.use("session_list");
  expect(listed.sessions).toMatchObject([{ session, status: "exited", turn: 2 }]);
  expect(await two.use("session_list")).toEqual(listed);
  expect(JSON.stringify([one.notifications, two.notifications])).not.toContain("claude/channel");
});

test("a named caller's sessions are its own, outlast a busier caller's, and end with its token", async () => {
  const box = withWorker();
  const { url } = await startOnHttp(box, ["harness", "--named-tokens", "--max-sessions", "2"]);
  async function caller(name, kind = "SDK 1.x") {
    const authorization = `Bearer ${(await box.run(["token", "add", name])).stdout.trim()}`;
    return withUse(await connectClient(kind, url, { headers: { authorization } }));
  }
  const [ann, bob] = [await caller("ann"), await caller("bob", "SDK 2.x, 2026")];
  const { session } = await ann.spawn(script({ answer: "private" }), { wait: true });
  for (let round = 0; round < 2; round++) await bob.spawn(script({ answer: "x" }), { wait: true });
  for (const tool of ["session_status", "session_read", "session_kill", "session_send"]) {
    const input = tool === "session_send" ? { session, prompt: "x" } : { session };
    expect((await bob.use(tool, input)).refusal, tool).toContain("There is no session");
  }
  await expect(bob.client.readResource({ uri: `mcpyard://sessions/${session}/status` })).rejects.toThrow();
  const seen = [await bob.use("session_list"), await bob.client.listResources()];
  expect([seen[0].sessions.length, JSON.stringify(seen).includes(session)]).toEqual([1, false]);
  const { answer, folder } = await ann.use("session_status", { session });
  expect(answer).toBe("private");

  await ann.spawn(script({ family: box.path("pids") }, "hang"));
  await expect.poll(() => box.exists("pids")).toBe(true);
  await box.run(["token", "remove", "ann"]);
  await expect
    .poll(() => [JSON.parse(box.read("pids")).filter(isRunning), box.exists(folder)])
    .toEqual([[], false]);
  expect(await (await caller("ann")).use("session_list")).toEqual({ sessions: [] });
});

test("on stdio it sends the channel notification, and ends its agents when stdin closes", async () => {
  const box = withWorker();
  const { client, spawn, notifications } = withUse(await connectClient("SDK 1.x", onStdio(box, ["harness"])));
  const { session } = await spawn(script({ fail: "no" }, { exit: 4 }));
  await expect
    .poll(() => notifications.find(({ method }) => method === "notifications/claude/channel")?.params.meta)
    .toEqual({ session, turn: "1", exit_code: "4" });
  await spawn(script({ family: box.path("pids") }, "hang"));
  await expect.poll(() => box.exists("pids")).toBe(true);
  await client.close();
  await expect.poll(() => JSON.parse(box.read("pids")).filter(isRunning)).toEqual([]);
});

test("a request that declares tasks gets one, and any other gets the ordinary result", async () => {
  const box = withWorker();
  const { url, use } = await startHarness(box);
  const capabilities = { extensions: { "io.modelcontextprotocol/tasks": {} } };
  const send = (method, params, era = "modern") => rpc(url, era, method, params, { headers, capabilities });
  const spawning = (prompt, more) => ({ name: "spawn", arguments: { profile: "worker", prompt, ...more } });
  const stateOf = async ({ taskId }) => (await send("tasks/get", { taskId })).result;

  const { result: task } = await send(
    "tools/call",
    spawning(script({ waitFor: box.path("go") }, { answer: "hi" })),
  );
  expect(task).toMatchObject({ resultType: "task", status: "working" });
  expect((await stateOf(task)).status).toBe("working");
  box.write("go", "");
  await expect
    .poll(() => stateOf(task))
    .toMatchObject({ status: "completed", result: { structuredContent: { answer: "hi" } } });

  const { session } = (await stateOf(task)).result.structuredContent;
  const continueWith = async (...steps) =>
    (await send("tools/call", { name: "session_send", arguments: { session, prompt: script(...steps) } }))
      .result;
  const failing = await continueWith({ fail: "no" });
  await expect.poll(() => stateOf(failing)).toMatchObject({ status: "completed", result: { isError: true } });

  const endless = await continueWith("hang");
  await send("tasks/cancel", { taskId: task.taskId });
  expect((await use("session_status", { session })).status).toBe("running");
  await send("tasks/cancel", { taskId: endless.taskId });
  await expect
    .poll(() => use("session_status", { session }))
    .toMatchObject({ turn: 3, error: "The task was cancelled" });
  expect((await stateOf(endless)).status).toBe("cancelled");
  expect((await send("tasks/get", { taskId: "unknown" })).error.code).toBe(-32602);
  expect((await rpc(url, "modern", "tasks/get", { taskId: task.taskId }, { headers })).error.code).toBe(
    -32021,
  );

  expect((await send("tools/call", spawning("x", { profile: "nobody" }))).result).toMatchObject({
    isError: true,
  });
  const { result: plain } = await rpc(
    url,
    "modern",
    "tools/call",
    spawning(script({ answer: "hi" }), { wait: true }),
    { headers },
  );
  expect(plain).toMatchObject({ resultType: "complete", structuredContent: { answer: "hi" } });

  const tasks = new TasksClientExtension();
  const options = { extensions: [tasks], versionNegotiation: { mode: "auto" } };
  const client = new Client({ name: "tasks", version: "1.0.0" }, options);
  onTestFinished(() => client.close());
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }));
  const outcome = await tasks.callTool(spawning(script({ answer: "by the SDK" })));
  expect((await tasks.waitFor(outcome.task.taskId)).result.structuredContent.answer).toBe("by the SDK");
});

test("after SIGKILL no agent or grandchild survives, and the next start clears only that harness's folder", async () => {
  const box = withWorker();
  const harnesses = await Promise.all([startHarness(box), startHarness(box)]);
  const [doomed, live] = await Promise.all(
    harnesses.map(async ({ spawn, use }, index) => {
      const { session } = await spawn(script("stubborn", { family: box.path(`pids-${index}`) }, "hang"));
      await expect.poll(() => box.exists(`pids-${index}`)).toBe(true);
      const { folder } = await use("session_status", { session });
      return { pids: JSON.parse(box.read(`pids-${index}`)), folder: dirname(folder) };
    }),
  );
  expect(doomed.pids.filter(isRunning)).toHaveLength(4);
  harnesses[0].child.kill("SIGKILL");
  await expect.poll(() => doomed.pids.filter(isRunning), { timeout: 5_000, interval: 200 }).toEqual([]);
  expect(box.exists(doomed.folder)).toBe(true);

  expect((await box.run(["harness"])).code).toBe(0);
  expect(readdirSync(dirname(live.folder))).toEqual([basename(live.folder)]);
  expect(live.pids.filter(isRunning)).toHaveLength(4);
});
