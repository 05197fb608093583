// What the tests that run on Windows share. They use `node:test`, since the checkout's vitest is built for Linux.
import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { boxIn, repoRoot } from "../support/sandbox.mjs";

export const STUB = join(repoRoot, "test/support/stub-server.mjs");
export const stub = (options = {}) => ({ command: "node", args: [STUB, JSON.stringify(options)] });

/** A throwaway home and repository, both with a space in their path, until test `t` ends. */
export function windowsBox(t) {
  const root = mkdtempSync(join(tmpdir(), "mcp yard-"));
  const bin = join(root, "bin");
  mkdirSync(bin);
  const { SystemRoot, ComSpec, PATHEXT, TEMP } = process.env;
  const envOf = (home) => ({
    ...{ SystemRoot, ComSpec, PATHEXT, TEMP },
    // As Windows spells it.
    Path: [bin, dirname(process.execPath), join(SystemRoot, "System32")].join(";"),
    USERPROFILE: home,
    APPDATA: join(home, "AppData/Roaming"),
    LOCALAPPDATA: join(home, "AppData/Local"),
    MCPYARD_CREDENTIAL_STORE: "file",
  });
  const started = [];
  const box = boxIn(root, envOf, started);
  const { run } = box;
  t.after(async () => {
    if (box.exists("~/.local/state/mcpyard/shared")) await run(["stop"]);
    for (const { child } of started) child.stdin.end();
    const ended = Promise.all(started.map(({ done }) => done));
    await Promise.race([ended, sleep(3_000, undefined, { ref: false })]);
    for (const { child } of started) child.kill();
    await until(() => rmSync(root, { recursive: true, force: true }) ?? true, "the folder is free");
  });
  return {
    ...box,
    bin,
    configure: (mcpServers, more) => box.write(box.userConfig, { mcpServers, ...more }),
    /** A `.cmd` that runs a script, as a package manager's shim does. */
    shim: (file, script) => box.write(file, `@echo off\r\n"${process.execPath}" "${script}" %*\r\n`),
    /** Resolves to what a command has printed, which must succeed. */
    async ok(words, options) {
      const { stdout, stderr, code } = await run(Array.isArray(words) ? words : words.split(" "), options);
      assert.equal(code, 0, `${words}: ${stderr}${stdout}`);
      return stdout.trim();
    },
  };
}

/** Resolves to what `check` returns, once that is truthy. */
export async function until(check, what) {
  for (const deadline = Date.now() + 40_000; ; await sleep(100)) {
    try {
      const found = await check();
      if (found) return found;
      assert.fail(`It never happened that ${what}`);
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

export function isRunning(pid) {
  try {
    return process.kill(Number(pid), 0);
  } catch {
    return false;
  }
}

/** Shakes hands with a server on stdio, and gives a function that calls a tool and resolves to its text. */
export async function connect({ child, output }) {
  let count = 0;
  const send = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  async function ask(method, params) {
    const id = ++count;
    send({ id, method, params });
    const messages = () =>
      output.stdout
        .split("\n")
        .slice(0, -1)
        .map((line) => JSON.parse(line));
    const answer = await until(
      () => messages().find((message) => message.id === id),
      `${method} was answered`,
    );
    assert.ok(answer.result, `${JSON.stringify(answer)} ${output.stderr}`);
    return answer.result;
  }
  const clientInfo = { name: "test", version: "1" };
  await ask("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo });
  send({ method: "notifications/initialized" });
  return async (name, args = {}) => (await ask("tools/call", { name, arguments: args })).content[0].text;
}
