// What `run` adds to an agent's start, how soon the harness notices a finished turn, and its memory under a flood.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createSandbox, startProcess } from "@mcpyard/testing/sandbox";
import { script, scriptedProfile } from "@mcpyard/testing/scripted";
import { onStdio, skillText } from "@mcpyard/testing/serving";
import { median, report, timeSideBySide } from "../lib/measure.mjs";
import { connectStdio } from "../lib/stdio-client.mjs";

const PROVIDERS = ["claude-code", "codex", "opencode"];
const GB = 2 ** 30;
const now = () => performance.timeOrigin + performance.now();
const box = createSandbox();

function configure(serverCount) {
  const servers = Array.from({ length: serverCount }, (_, index) => [
    `server-${index}`,
    { command: "npx", args: ["-y", `server-${index}`], env: { KEY: `\${KEY_${index}}` } },
  ]);
  // `echo` stands in for the agent, so that all of the difference is the launcher's.
  const echoes = PROVIDERS.map((id) => ({ id, provider: id, command: "/bin/echo", args: ["started"] }));
  box.write(box.userConfig, {
    mcpServers: Object.fromEntries(servers),
    profiles: [...echoes, scriptedProfile()],
  });
}

async function timeRun(servers) {
  configure(servers);
  const check = async (done) => assert.match((await done).stdout, /^started/);
  const { alone, node, ...launched } = await timeSideBySide({
    alone: () => check(startProcess("/bin/echo", ["started"]).done),
    node: () => check(startProcess(process.execPath, ["-p", "'started'"], { env: box.env }).done),
    ...Object.fromEntries(PROVIDERS.map((id) => [id, () => check(box.run(["run", id]))])),
  });
  const added = Object.entries({ "bare node": node, ...launched }).map(([name, ms]) => [name, ms - alone]);
  return { servers, ...Object.fromEntries(added) };
}

async function withHarness(work) {
  const { child, request, close } = await connectStdio(onStdio(box, ["harness"]));
  const use = async (name, input) =>
    (await request("tools/call", { name, arguments: input })).structuredContent;
  const spawn = (...steps) =>
    use("spawn", { profile: "worker", prompt: script(...steps), wait: true, timeout_seconds: 600 });
  const megabytes = () => execFileSync("ps", ["-o", "rss=", "-p", `${child.pid}`]) / 1024;
  return work({ use, spawn, megabytes }).finally(close);
}

async function timeNoticing({ spawn }) {
  const delays = [];
  for (let round = 0; round < 30; round++) {
    const { answer } = await spawn("clock", { exit: 0 });
    delays.push(now() - Number(answer));
  }
  assert(delays.every((delay) => delay > 0));
  return { median: median(delays), worst: Math.max(...delays) };
}

const flood =
  (shape, piece) =>
  async ({ use, spawn, megabytes }) => {
    const idle = megabytes();
    const samples = [];
    const sampler = setInterval(() => samples.push(megabytes()), 50);
    const started = performance.now();
    const { session, answer } = await spawn(
      { repeat: [piece, Math.ceil(GB / piece.length)] },
      { write: "\n" },
      { answer: "done" },
    );
    const seconds = (performance.now() - started) / 1000;
    clearInterval(sampler);
    const page = await use("session_read", { session, tail: 1 });
    assert(answer === "done" && page.transcriptBytes > GB && page.text.includes("done"));
    const quarter = Math.ceil(samples.length / 4);
    const peaks = [0, 1, 2, 3].map((n) => [
      `quarter ${n + 1}`,
      Math.max(...samples.slice(n * quarter, (n + 1) * quarter)),
    ]);
    return { shape, seconds, idle, ...Object.fromEntries(peaks) };
  };

try {
  box.write("~/.config/mcpyard/skills/a/SKILL.md", skillText("a"));
  report("Milliseconds that `run` adds to an agent's start and exit", [
    await timeRun(10),
    await timeRun(500),
  ]);
  configure(10);
  report("Milliseconds from an agent's last event to its caller's result", [await withHarness(timeNoticing)]);
  const event = `${JSON.stringify({ type: "assistant", message: { text: "x".repeat(2_000) } })}\n`;
  report("The harness's peak memory in MB while an agent writes 1 GB", [
    await withHarness(flood("2 kB events", event.repeat(32))),
    await withHarness(flood("one line", "x".repeat(65_536))),
  ]);
} finally {
  await box.dispose();
}
