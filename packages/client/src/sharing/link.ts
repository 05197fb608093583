import type { Socket } from "node:net";
import { isRecord, LineReader, quietly } from "@mcpyard/core";

/** Begins each of our own lines. Any other is an MCP message. */
const MARK = "!";
/** How long a side that has stopped reading is given for the last line. */
const LINGER_MS = 5_000;

/** A connection between a caller and the keeper, from either side. */
export class Link<Sent, Received> {
  onControl: (control: Received) => void = () => {};
  onMessage: (line: Buffer) => void = () => {};
  onTooLarge: () => void = () => this.close();
  readonly closed: Promise<void>;
  readonly #socket: Socket;

  constructor(socket: Socket, maxLineBytes: number) {
    this.#socket = socket;
    const lines = new LineReader(maxLineBytes, {
      onLine: (line) => this.#receive(line),
      onTooLarge: () => this.onTooLarge(),
    });
    // Every error closes it, and that tells the story.
    socket.on("data", (chunk: Buffer) => lines.push(chunk)).on("error", () => {});
    this.closed = new Promise((resolve) => socket.once("close", () => resolve()));
  }

  get isOpen(): boolean {
    return this.#socket.writable;
  }

  /** How much the other side has yet to take. */
  get unread(): number {
    return this.#socket.writableLength;
  }

  send(control: Sent): void {
    this.write(`${MARK}${JSON.stringify(control)}\n`);
  }

  /** Sends, and resolves to the next control line, or to nothing if the link closes first. */
  ask(control: Sent): Promise<Received | undefined> {
    return new Promise((resolve) => {
      this.onControl = resolve;
      void this.closed.then(() => resolve(undefined));
      this.send(control);
    });
  }

  /** As bytes, so that what waits for a slow reader lies outside the heap. */
  write(lines: string): void {
    if (this.isOpen) this.#socket.write(Buffer.from(lines));
  }

  /** Closes once the other side has taken `last`, and all before it. */
  end(last: Sent): void {
    this.send(last);
    this.#socket.destroySoon();
    setTimeout(() => this.close(), LINGER_MS).unref();
  }

  close(): void {
    this.#socket.destroy();
  }

  #receive(line: Buffer): void {
    if (!this.isOpen) return;
    if (line[0] !== MARK.charCodeAt(0)) {
      this.onMessage(line);
      return;
    }
    const control: unknown = quietly(() => JSON.parse(line.toString("utf8", 1)));
    if (isRecord(control)) this.onControl(control as Received);
    else this.close();
  }
}
