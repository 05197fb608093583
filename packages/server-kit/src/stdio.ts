import type { Readable, Writable } from "node:stream";
import { LineReader, parseExact } from "@mcpyard/core";
import {
  type JSONRPCMessage,
  ProtocolErrorCode,
  parseJSONRPCMessage,
  type RequestId,
  type Transport,
} from "@modelcontextprotocol/server";
import { Batches, MAX_BATCH } from "./batches.js";
import type { ServedClient } from "./connection.js";
import { serialize } from "./serialize.js";
import type { YardServer } from "./server.js";

/** The largest message that a client may send, on any transport. */
export const MAX_REQUEST_BYTES = 16 * 1024 * 1024;

/** How long running calls may take to finish when a server stops. */
export const GRACE_MS = 3_000;

/** With this much of its output unread, a client gets no more logs or progress, and then is itself not read. */
const MAX_UNREAD = { news: 8 * 1024 * 1024, answers: 64 * 1024 * 1024 };
const LARGE_TEXT = 64 * 1024;

/** The streams to serve on. Default: the process's own. */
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
  const batches = new Batches(write);
  /** The other notifications that wait in the pipe. Each says all that a repeat of it would. */
  const waitingNews = new Set<string>();
  let open = true;

  function write(json: string): void {
    // Answers that are ready together share one system call.
    if (!stdout.writableCorked) {
      stdout.cork();
      process.nextTick(() => stdout.uncork());
    }
    // Bytes, because what waits for a client that has stopped reading then lies outside the heap.
    stdout.write(json.length > LARGE_TEXT ? Buffer.from(`${json}\n`) : `${json}\n`);
    if (stdout.writableLength > MAX_UNREAD.answers) stdin.pause();
  }

  function isWorthQueueing(method: string, json: string): boolean {
    if (!/(changed|updated)$/.test(method) || waitingNews.has(json)) return false;
    waitingNews.add(json);
    return stdout.writableLength < MAX_UNREAD.answers;
  }

  function refuse(message: string): void {
    void transport.send({ jsonrpc: "2.0", error: { code: ProtocolErrorCode.InvalidRequest, message } });
  }

  const read = (data: Buffer | string) => lines.push(typeof data === "string" ? Buffer.from(data) : data);

  function onLine(line: Buffer): void {
    try {
      const body = parseExact(line.toString());
      const messages = (Array.isArray(body) ? body : [body]) as JSONRPCMessage[];
      if (messages.length === 0 || messages.length > MAX_BATCH) {
        refuse(`A batch holds from 1 to ${MAX_BATCH} messages`);
        return;
      }
      // Checked, but passed on as it came.
      for (const message of messages) parseJSONRPCMessage(message);
      if (messages === body) batches.add(messages);
      for (const message of messages) {
        if ("method" in message && message.method === "notifications/cancelled")
          batches.settle(message.params?.requestId as RequestId);
        if (open) transport.onmessage?.(message);
      }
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

  function resume(): void {
    waitingNews.clear();
    if (open) stdin.resume();
  }

  const transport: Transport = {
    async start() {
      stdin.on("data", read).once("end", end).once("close", endOfInput).on("error", endOfInput);
      stdout.on("drain", resume).on("error", transport.close);
      if (stdin.readableEnded || stdin.destroyed) endOfInput();
    },
    async send(message) {
      if (!open) return;
      const json = serialize(message);
      if (!("method" in message)) {
        if (message.id === undefined || !batches.settle(message.id, json)) write(json);
      } else if ("id" in message || stdout.writableLength < MAX_UNREAD.news) write(json);
      else if (isWorthQueueing(message.method, json)) write(json);
    },
    async close() {
      if (!open) return;
      open = false;
      stdin.off("data", read).off("end", end).pause();
      stdout.off("drain", resume).uncork();
      transport.onclose?.();
    },
  };
  return transport;
}
