import { errorCode, isRecord, YardError } from "@mcpyard/core";
import {
  isJSONRPCErrorResponse,
  isJSONRPCResultResponse,
  type JSONRPCMessage,
  type RequestId,
  type Transport,
} from "@modelcontextprotocol/client";
import { quoted, tooLargeError } from "../errors.js";
import { LineReader } from "../session/lines.js";
import type { Target } from "../session/target.js";
import { deliver, failedAnswer, type Wire, type WireHooks } from "../session/wire.js";
import { ServerProcess } from "./process.js";

/** A server's stdin and stdout. Lines that are not protocol are set aside, and never end the connection. */
export class StdioWire implements Wire {
  readonly kind = "stdio";
  readonly #target: Target;
  readonly #hooks: WireHooks;
  #process: ServerProcess;
  #transport: Transport | undefined;
  #probe: RequestId | undefined;
  #restarted = false;

  constructor(target: Target, process: ServerProcess, hooks: WireHooks) {
    this.#target = target;
    this.#hooks = hooks;
    this.#process = this.#attach(process);
  }

  get pid(): number | undefined {
    return this.#process.pid;
  }

  get ignoredProbe(): boolean {
    return this.#probe !== undefined;
  }

  transport(): Transport {
    const transport = {
      // By these two the SDK knows a stdio transport, on which silence means an older server.
      pid: this.pid,
      stderr: null,
      start: async () => {
        if (this.#process.failure) throw this.#process.failure;
      },
      send: async (message: JSONRPCMessage) => {
        if (this.#process.failure) throw this.#process.failure;
        if ("id" in message && "method" in message && message.method === "server/discover")
          this.#probe = message.id;
        this.#process.write(`${JSON.stringify(message)}\n`);
      },
      close: async () => {
        if (this.#transport !== transport) return;
        this.#transport = undefined;
        transport.onclose?.();
      },
    } as Transport;
    this.#transport = transport;
    return transport;
  }

  failure(): YardError | undefined {
    return this.#process.failure;
  }

  /** Some older servers exit at any request that comes before `initialize`. */
  fallBack(): boolean {
    if (this.#restarted || !this.ignoredProbe || errorCode(this.failure()) !== "SERVER_EXITED") return false;
    const { server, resolved, output } = this.#target;
    this.#restarted = true;
    output.clear();
    this.#process = this.#attach(new ServerProcess(server.name, resolved, output));
    return true;
  }

  close(): Promise<void> {
    return this.#process.stop();
  }

  #attach(process: ServerProcess): ServerProcess {
    const { server, settings } = this.#target;
    const lines = new LineReader(settings.maxMessageBytes, {
      onLine: (line) => this.#receive(line),
      onTooLarge: (id) => {
        const error = tooLargeError(server.name, settings.maxMessageBytes);
        if (id === undefined) settings.host.logger.debug(error.message);
        else this.#transport?.onmessage?.(failedAnswer(id, error));
      },
    });
    process.read((chunk) => lines.push(chunk));
    void process.ended.then((error) => {
      lines.flush();
      this.#hooks.onLost(error);
      return this.#transport?.close();
    });
    return process;
  }

  #receive(line: Buffer): void {
    const text = line.toString().trim();
    if (text === "") return;
    const messages = [parseJson(text)].flat();
    if (!messages.every((message) => isRecord(message) && message.jsonrpc === "2.0")) {
      this.#target.output.addStray(line);
      return;
    }
    for (const message of messages as Record<string, unknown>[]) {
      if (!("method" in message) && message.id === this.#probe) this.#probe = undefined;
      deliver(this.#transport?.onmessage, this.#checked(message));
    }
  }

  /** The SDK ignores a malformed answer, which would leave its call waiting. */
  #checked(message: Record<string, unknown>): JSONRPCMessage {
    const { id, method } = message;
    const isAnswer = method === undefined && (typeof id === "number" || typeof id === "string");
    if (!isAnswer || isJSONRPCResultResponse(message) || isJSONRPCErrorResponse(message))
      return message as JSONRPCMessage;
    const reason = `${quoted(this.#target.server.name)} sent an answer that is not valid JSON-RPC`;
    return failedAnswer(id, new YardError("INVALID_ANSWER", reason));
  }
}

function parseJson(text: string): unknown {
  try {
    // The first test spares a flood of log lines the cost of an exception each.
    return /^\[?\s*\{/.test(text) ? JSON.parse(text) : undefined;
  } catch {
    return undefined;
  }
}
