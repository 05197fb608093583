import { once } from "node:events";
import type { Readable, Writable } from "node:stream";
import { describeWithheld, type ResolvedServer, type StdioDefinition } from "@mcpyard/config";
import { joinLines, YardError } from "@mcpyard/core";
import { type Exit, type ProcessGroup, spawnGroup } from "@mcpyard/core/process";
import { quoted } from "../errors.js";
import type { Launch } from "../oversight/launch.js";
import { atMost } from "../wait.js";
import { spawnError } from "./diagnose.js";
import type { ProcessOutput } from "./output.js";

/** How long the last output may take once the server has ended. A descendant can hold the pipes open. */
const DRAIN_MS = 250;
const LARGE_TEXT = 64 * 1024;

/** A running stdio server. It does not need the SDK, so the two can start side by side. */
export class ServerProcess {
  /** Resolves once the server has ended and its output is read. */
  readonly ended: Promise<YardError>;
  /** Set from then on. */
  failure: YardError | undefined;
  readonly #group: ProcessGroup;
  readonly #stdin: Writable;
  readonly #early: Buffer[] = [];
  #onData: ((chunk: Buffer) => void) | undefined;

  constructor(name: string, resolved: ResolvedServer, output: ProcessOutput, launch?: Launch) {
    const { command, args } = resolved.definition as StdioDefinition;
    try {
      this.#group =
        launch?.start((line) => output.addStderr(Buffer.from(`${line}\n`))) ??
        spawnGroup(command, args, { cwd: resolved.cwd, env: resolved.env, stdio: "pipe" });
    } catch (cause) {
      throw spawnError(name, resolved, cause);
    }
    const { child, exited, stop } = this.#group;
    this.#stdin = child.stdin as Writable;
    child.stderr?.on("data", (chunk: Buffer) => output.addStderr(chunk));
    const stdout = child.stdout as Readable | undefined;
    stdout?.on("data", (chunk: Buffer) => (this.#onData ? this.#onData(chunk) : this.#early.push(chunk)));
    // A server that has closed its stdout can never answer again.
    stdout?.once("end", () => void atMost(DRAIN_MS, exited).then(() => stop()));
    const closed = once(child, "close").catch(() => {});
    this.ended = exited.then(async (exit) => {
      if (exit.error || exit.code) launch?.onFailure?.();
      await atMost(DRAIN_MS, closed);
      stdout?.destroy();
      child.stderr?.destroy();
      this.failure = exit.error
        ? spawnError(name, resolved, exit.error)
        : exitError(name, exit, output, resolved);
      return this.failure;
    });
  }

  get pid(): number | undefined {
    return this.#group.child.pid;
  }

  /** How much of what was written it has yet to take. */
  get unread(): number {
    return this.#stdin?.writableLength ?? 0;
  }

  /** Receives all of stdout, from its first byte. */
  read(onData: (chunk: Buffer) => void): void {
    this.#onData = onData;
    for (const chunk of this.#early.splice(0)) onData(chunk);
  }

  /** What is written in one turn of the event loop leaves in one system call. */
  write(text: string): void {
    const stdin = this.#stdin;
    if (!stdin?.writable) return;
    if (!stdin.writableCorked) {
      stdin.cork();
      setImmediate(() => stdin.uncork());
    }
    // Bytes, because what waits for a server that has stopped reading then lies outside the heap.
    stdin.write(text.length > LARGE_TEXT ? Buffer.from(text) : text);
  }

  /** Ends the server and all that it started. */
  async stop(graceMs?: number): Promise<void> {
    await Promise.all([this.#group.stop({ graceMs }), this.ended]);
  }
}

export function exitError(
  name: string,
  { code, signal }: Exit,
  output: ProcessOutput,
  resolved: ResolvedServer,
): YardError {
  const how = signal ? `was ended by ${signal}` : `exited with code ${code}`;
  const error = new YardError("SERVER_EXITED", `${quoted(name)} ${how}`);
  // Masking is slow, and nobody reads the hint of a server that was stopped on purpose.
  return Object.defineProperty(error, "hint", {
    enumerable: true,
    get: () => joinLines(output.summary(), describeWithheld(resolved)),
  });
}
