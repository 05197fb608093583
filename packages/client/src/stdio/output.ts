import type { Redactor } from "@mcpyard/core/secrets";

const STDERR_BYTES = 8 * 1024;
const STRAY_LINES = 20;
const STRAY_LINE_LENGTH = 500;
const LAST_LINES = 12;

/** A blank line, or a stack frame of Node, Java or .NET. */
const NO_CAUSE = /^\s*$|^\s+at /;

/** What a server's process printed besides the protocol. Only the end is kept, and it is shown masked. */
export class ProcessOutput {
  readonly #redactor: Redactor;
  readonly #stray: string[] = [];
  #stderr = Buffer.alloc(0);

  constructor(redactor: Redactor) {
    this.#redactor = redactor;
  }

  addStderr(chunk: Buffer): void {
    // Twice what is shown, so that a secret which the cut would split is still masked whole.
    const kept = -2 * STDERR_BYTES;
    this.#stderr = Buffer.concat([this.#stderr, chunk.subarray(kept)]).subarray(kept);
  }

  addStray(line: Buffer): void {
    this.#stray.push(line.toString("utf8", 0, STDERR_BYTES).trimEnd());
    if (this.#stray.length > STRAY_LINES) this.#stray.shift();
  }

  clear(): void {
    this.#stderr = Buffer.alloc(0);
    this.#stray.length = 0;
  }

  stderr(): string {
    const masked = this.#redactor.redact(this.#stderr.toString()).trimEnd();
    const wasCut = this.#stderr.length === 2 * STDERR_BYTES;
    return masked.slice(Math.max(masked.length - STDERR_BYTES, wasCut ? masked.length / 2 : 0));
  }

  strayLines(): string[] {
    return this.#stray.map((line) => this.#redactor.redact(line).slice(0, STRAY_LINE_LENGTH));
  }

  /** The last lines of stderr, without the stack frames that would push the cause out of them. */
  lastWords(): string[] {
    const lines = this.stderr().split(/\r?\n/);
    return lines.filter((line) => !NO_CAUSE.test(line)).slice(-LAST_LINES);
  }

  /** The last lines, for an error's hint. */
  summary(): string | undefined {
    const words = this.lastWords();
    const isStderr = words.length > 0;
    const lines = isStderr ? words : this.strayLines().slice(-LAST_LINES);
    if (lines.length === 0) return undefined;
    const indented = lines.map((line) => `  ${line.trimEnd().slice(-STRAY_LINE_LENGTH)}`);
    return [isStderr ? "Its stderr ended with:" : "It printed this, which is not MCP:", ...indented].join(
      "\n",
    );
  }
}
