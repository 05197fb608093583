// What the sandbox adds to a start, and how fast a full log is shown.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { AuditLog } from "@mcpyard/audit";
import { openYard } from "@mcpyard/client";
import { createSandbox } from "@mcpyard/testing/sandbox";
import { stub, textOf } from "@mcpyard/testing/upstreams";
import { report, timeSideBySide } from "../lib/measure.mjs";

const echo = { text: "there and back" };
const boxes = [];

function boxWith(policy) {
  const box = createSandbox();
  box.write(box.userConfig, { mcpServers: { s: stub() }, policy });
  // A sandbox hides its blanks from git, which costs time only in a real repository.
  execFileSync("git", ["init", "-q"], { cwd: box.cwd, env: box.env });
  boxes.push(box);
  return box;
}

async function starts() {
  const setups = {
    bare: {},
    confined: { s: { sandbox: {} } },
    "confined, with a host": { s: { sandbox: { net: ["api.example.com"] } } },
    "confined, writing the project": { s: { sandbox: { write: ["."] } } },
  };
  const [inLibrary, byCommand] = [{}, {}];
  for (const [name, policy] of Object.entries(setups)) {
    const box = boxWith(policy);
    inLibrary[name] = async () => {
      const yard = await openYard(box.host);
      assert.equal(textOf(await yard.connection("s").callTool("echo", echo)), echo.text);
      void yard.close();
    };
    byCommand[name] = async () =>
      assert.equal((await box.run(["call", "s", "echo", "text=hi"])).stdout, "hi");
  }
  return [
    { "ms to the first answer": "openYard", ...(await timeSideBySide(inLibrary)) },
    { "ms to the first answer": "mcpyard call", ...(await timeSideBySide(byCommand)) },
  ];
}

async function fullLog() {
  const box = boxWith({});
  const log = new AuditLog(box.host);
  const call = {
    event: "call",
    server: "s",
    tool: "echo",
    caller: "claude-code",
    via: "gateway",
    project: box.cwd,
  };
  const sizes = { outcome: "ok", ms: 3, requestBytes: 25, resultBytes: 53, argumentNames: ["text"] };
  for (let count = 0; count < 400_000; count++)
    await log.write({
      time: new Date().toISOString(),
      ...call,
      ...sizes,
      ...(count % 4_000 === 0 && count >= 240_000 && { server: "rare" }),
    });
  const showing =
    (lines, ...args) =>
    async () =>
      assert.equal((await box.run(["logs", ...args])).stdout.split("\n").length - 1, lines);
  return [
    await timeSideBySide({
      logs: showing(51),
      "logs --json -n 1000": showing(1_000, "--json", "-n", "1000"),
      "logs of a server with no record": showing(0, "other"),
      "logs of a server with few": showing(41, "rare"),
    }),
  ];
}

try {
  report("Starting a minimal server", await starts());
  report("Milliseconds to show the end of a full log", await fullLog());
} finally {
  await Promise.all(boxes.map((box) => box.dispose()));
}
