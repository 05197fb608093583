import { once } from "node:events";
import type { Readable, Writable } from "node:stream";
import type { Exit, ProcessGroup } from "@mcpyard/core/process";
import { atMost } from "../wait.js";

/** How long the last output may take once the server has ended. A descendant can hold the pipes open. */
const DRAIN_MS = 250;
const LARGE_TEXT = 64 * 1024;

/** The three streams of a server's process. */
export class Pipes {
  /** Resolves once the process has ended and its output is read. */
  readonly drained: Promise<Exit>;
  readonly #group: ProcessGroup;
  readonly #stdin: Writable;
  readonly #early: Buffer[] = [];
  #onData: ((chunk: Buffer) => void) | undefined;

  constructor(group: ProcessGroup, onStderr: (chunk: Buffer) => void) {
    const { child, exited, stop } = group;
    this.#group = group;
    this.#stdin = child.stdin as Writable;
    child.stderr?.on("data", onStderr);
    const stdout = child.stdout as Readable | undefined;
    stdout?.on("data", (chunk: Buffer) => (this.#onData ? this.#onData(chunk) : this.#early.push(chunk)));
    // A server that has closed its stdout can never answer again.
    stdout?.once("end", () => void atMost(DRAIN_MS, exited).then(() => stop()));
    const closed = once(child, "close").catch(() => {});
    this.drained = exited.then(async (exit) => {
      await atMost(DRAIN_MS, closed);
      stdout?.destroy();
      child.stderr?.destroy();
      return exit;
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
    await Promise.all([this.#group.stop({ graceMs }), this.drained]);
  }
}
