import type { Readable, Writable } from "node:stream";
import { LineReader } from "@mcpyard/core";
import {
  deserializeMessage,
  ProtocolErrorCode,
  serializeMessage,
  type Transport,
} from "@modelcontextprotocol/server";
import type { ServedClient } from "./connection.js";
import type { YardServer } from "./server.js";

/** The largest message that a client may send, on any transport. */
export const MAX_REQUEST_BYTES = 16 * 1024 * 1024;

/** How long running calls may take to finish when a server stops. */
export const GRACE_MS = 3_000;

const MAX_UNREAD_OUTPUT = 64 * 1024 * 1024;

export interface StdioOptions {
  stdin?: Readable;
  stdout?: Writable;
}

/** Serves on stdin and stdout until stdin ends. Requests that were read by then are still answered. */
export async function serveStdio(server: YardServer, options: StdioOptions = {}): Promise<ServedClient> {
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
  const lines = new LineReader(MAX_REQUEST_BYTES, {
    onLine,
    onTooLarge: () =>
      refuse(`The message is larger than the limit of ${MAX_REQUEST_BYTES / 1024 / 1024} MiB`),
  });
  let open = true;

  function refuse(message: string): void {
    void transport.send({ jsonrpc: "2.0", error: { code: ProtocolErrorCode.InvalidRequest, message } });
  }

  const read = (data: Buffer | string) => lines.push(typeof data === "string" ? Buffer.from(data) : data);

  function onLine(line: Buffer): void {
    try {
      if (open) transport.onmessage?.(deserializeMessage(line.toString()));
    } catch (error) {
      // A line that is not JSON is skipped, as under the SDK.
      if (!(error instanceof SyntaxError)) refuse("Not a valid JSON-RPC message");
    }
  }

  function end(): void {
    // The last line may lack its line break.
    lines.flush();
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
