import type { Readable, Writable } from "node:stream";
import {
  ProtocolErrorCode,
  ReadBuffer,
  serializeMessage,
  type Transport,
} from "@modelcontextprotocol/server";
import type { Connection } from "./connection.js";
import type { YardServer } from "./server.js";

/** The largest message that a client may send, on any transport. */
export const MAX_REQUEST_BYTES = 16 * 1024 * 1024;

/** How long running calls may take to finish when a server stops. */
export const GRACE_MS = 3_000;

const MAX_UNREAD_OUTPUT = 64 * 1024 * 1024;
const NEWLINE = 0x0a;

export interface StdioOptions {
  stdin?: Readable;
  stdout?: Writable;
}

/** Serves on stdin and stdout until stdin ends. Requests that were read by then are still answered. */
export async function serveStdio(server: YardServer, options: StdioOptions = {}): Promise<Connection> {
  const { stdin = process.stdin, stdout = process.stdout } = options;
  let endOfInput = () => {};
  const ended = new Promise<void>((resolve) => {
    endOfInput = resolve;
  });
  const connection = await server.connect(streamTransport(stdin, stdout, endOfInput));
  void ended.then(() => connection.close({ graceMs: GRACE_MS }));
  return connection;
}

/** The SDK's own transport drops running calls at end of input, and closes on one oversized line. */
function streamTransport(stdin: Readable, stdout: Writable, endOfInput: () => void): Transport {
  const lines = new ReadBuffer({ maxBufferSize: MAX_REQUEST_BYTES });
  let open = true;
  let isOversized = false;

  function refuse(message: string): void {
    void transport.send({ jsonrpc: "2.0", error: { code: ProtocolErrorCode.InvalidRequest, message } });
  }

  /** Line by line, so that the limit counts one message and not those that follow it in the chunk. */
  function read(data: Buffer | string): void {
    const chunk = typeof data === "string" ? Buffer.from(data) : data;
    for (let start = 0; open && start < chunk.length; ) {
      const end = chunk.indexOf(NEWLINE, start) + 1 || chunk.length;
      if (!isOversized) readPart(chunk.subarray(start, end));
      if (chunk[end - 1] === NEWLINE) isOversized = false;
      start = end;
    }
  }

  function readPart(part: Buffer): void {
    try {
      lines.append(part);
    } catch {
      isOversized = true;
      refuse(`The message is larger than the limit of ${MAX_REQUEST_BYTES / 1024 / 1024} MiB`);
      return;
    }
    try {
      const message = lines.readMessage();
      if (message) transport.onmessage?.(message);
    } catch {
      refuse("Not a valid JSON-RPC message");
    }
  }

  function end(): void {
    // The last line may lack its line break.
    read("\n");
    endOfInput();
  }

  const resume = () => open && stdin.resume();
  const transport: Transport = {
    async start() {
      stdin.on("data", read).once("end", end).once("close", endOfInput).on("error", endOfInput);
      stdout.on("drain", resume).on("error", transport.close);
      if (stdin.readableEnded || stdin.destroyed) endOfInput();
    },
    async send(message) {
      if (!open) return;
      stdout.write(serializeMessage(message));
      if (stdout.writableLength > MAX_UNREAD_OUTPUT) stdin.pause();
    },
    async close() {
      if (!open) return;
      open = false;
      stdin.off("data", read).off("end", end).pause();
      stdout.off("drain", resume);
      transport.onclose?.();
    },
  };
  return transport;
}
