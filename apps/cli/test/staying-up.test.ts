import { appendFileSync, cpSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { cliPath, sandbox, startProcess } from "@mcpyard/testing";
import { skillText } from "@mcpyard/testing/serving";
import { stub, textOf } from "@mcpyard/testing/upstreams";
import { mockHttp } from "@mcpyard/testing/yards";
import { expect, onTestFinished, test } from "vitest";

/** A bare client, which can stop reading. */
function clientOf({ child }) {
  const waiting = new Map();
  createInterface({ input: child.stdout }).on(
    "line",
    (line) => line.endsWith("}") && waiting.get(JSON.parse(line).id)?.(JSON.parse(line).result),
  );
  return (name, args = {}) =>
    new Promise((resolve) => {
      const id = waiting.size + 1;
      waiting.set(id, resolve);
      child.stdin.write(
        `${JSON.stringify({ jsonrpc: "2.0", id, method: "tools/call", params: { name, arguments: args } })}\n`,
      );
    });
}

function gatewayIn(box, mcpServers) {
  box.write(box.userConfig, { mcpServers });
  const running = box.start(["gateway"]);
  return { ...running, call: clientOf(running) };
}

test("a warning to a closed stderr does not end it", async () => {
  const { child, call } = gatewayIn(sandbox(), { s: stub() });
  child.stderr.destroy();
  await call("s__crash");
  expect(textOf(await call("s__echo", { text: "still here" }))).toBe("still here");
});

test("SIGTERM ends it although its client has stopped reading", async () => {
  const { child, call } = gatewayIn(sandbox(), { s: stub() });
  await call("s__echo");
  child.stdout.pause();
  void call("s__big", { bytes: 5e6 });
  await expect.poll(() => child.stdout.readableLength).toBeGreaterThan(0);
  child.kill("SIGTERM");
  await expect.poll(() => child.exitCode).toBe(0);
});

test("a server that has stopped reading is sent no more than the limit", async () => {
  const { call } = gatewayIn(sandbox(), { s: stub() });
  const pid = Number(textOf(await call("s__pid")));
  process.kill(pid, "SIGSTOP");
  const calls = Array.from({ length: 8 }, () => call("s__pid", { pad: "x".repeat(12e6) }));
  const refused = textOf(await Promise.race(calls));
  process.kill(pid, "SIGCONT");
  expect([refused, textOf(await calls[0])]).toEqual([expect.stringContaining("64 MiB"), `${pid}`]);
});

test("it starts servers after an upgrade has taken its files away", async () => {
  const [box, mock] = [sandbox(), await mockHttp()];
  box.write(box.userConfig, { mcpServers: { local: stub() } });
  cpSync(dirname(cliPath), box.path("~/installed"), { recursive: true });
  const running = startProcess(process.execPath, [box.path("~/installed/mcpyard.cjs"), "gateway"], box.host);
  onTestFinished(() => running.child.kill() && running.done);
  const call = clientOf(running);
  await call("local__echo");
  await sleep(600);
  await call("local__echo");
  rmSync(box.path("~/installed"), { recursive: true });
  box.write(box.userConfig, { mcpServers: { remote: mock.entry } });
  await expect.poll(async () => (await call("remote__echo"))?.content[0].text).toBe("called echo");
});

test("a batch is answered as one list", async () => {
  const batch = [1, 2].map((id) => ({ jsonrpc: "2.0", id, method: "ping" }));
  const { stdout } = await sandbox().run(["gateway"], { input: `${JSON.stringify(batch)}\n` });
  expect(JSON.parse(stdout)).toEqual([1, 2].map((id) => ({ jsonrpc: "2.0", id, result: {} })));
});

test("a result that is too deep to write fails its call", async () => {
  const { call } = gatewayIn(sandbox(), { s: stub() });
  const deep = `${'{"a":'.repeat(20_000)}1${"}".repeat(20_000)}`;
  const line = `{"jsonrpc":"2.0","id":ID,"result":{"content":[],"structuredContent":${deep}}}\n`;
  expect((await call("s__write", { stream: "stdout", line }))?.structuredContent).toBeUndefined();
  expect(textOf(await call("s__echo", { text: "on" }))).toBe("on");
});

test("the skills server sees an edit whose event the kernel dropped", async () => {
  const box = sandbox();
  const put = (name, body?) => box.write(`skills/${name}/SKILL.md`, skillText(name, body));
  const busy = [put("one"), put("two"), put("review", "old")];
  const running = box.start(["skills", "--skill-dir", "skills"]);
  const call = clientOf(running);
  const read = async () => textOf(await call("read_skill", { slug: "review" }));
  await read();
  running.child.kill("SIGSTOP");
  for (let count = 0; count < 17_000; count++) appendFileSync(busy[count % 2], ".");
  put("review", "the new body");
  running.child.kill("SIGCONT");
  await expect.poll(read).toContain("the new body");
});
