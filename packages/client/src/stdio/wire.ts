import { errorCode, isRecord, parseExact, stringifyExact, YardError } from "@mcpyard/core";
import type { JSONRPCMessage, RequestId, Transport } from "@modelcontextprotocol/client";
import { quoted, tooLargeError } from "../errors.js";
import { messageLines } from "../session/lines.js";
import { isLooseError, type RawMessage, tidyMessage } from "../session/messages.js";
import type { Program, Target } from "../session/target.js";
import { deliver, failedAnswer, isModernRevision, type Wire, type WireHooks } from "../session/wire.js";
import { Probe } from "./probe.js";
import { Unanswered } from "./unanswered.js";

/** From end of input to SIGTERM. Many servers never exit by themselves, and a command waits this out. */
const GRACE_MS = { afterWrites: 2_000, afterReads: 25 };

const MAX_UNREAD_MIB = 64;

const ABOUT_THE_PROTOCOL = /discover|initiali[sz]|handshake|json-?rpc|method|request|message/i;

/** A server's stdin and stdout. Lines that are not protocol are set aside, and never end the connection. */
export class StdioWire implements Wire {
  readonly kind = "stdio";
  readonly #target: Target;
  readonly #hooks: WireHooks;
  #process: Program;
  #transport: Transport | undefined;
  readonly #probe = new Probe(
    (message) => this.#write(message),
    (message) => deliver(this.#transport?.onmessage, message),
  );
  /** The cancelled requests that the server has not answered. */
  readonly #cancelled = new Set<unknown>();
  #unanswered = new Unanswered();
  #isModern = false;
  #restarted = false;

  constructor(target: Target, process: Program, hooks: WireHooks) {
    this.#target = target;
    this.#hooks = hooks;
    this.#process = this.#attach(process);
  }

  get pid(): number | undefined {
    return this.#process.pid;
  }

  get joined(): boolean | undefined {
    return this.#process.joined;
  }

  get ignoredProbe(): boolean {
    return this.#probe.isUnanswered;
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
        if (this.#process.unread > MAX_UNREAD_MIB * 2 ** 20) throw this.#notReading();
        if ("method" in message) {
          if ("id" in message) this.#probe.onSent(message);
          else if (message.method === "notifications/cancelled") this.#onCancelled(message.params?.requestId);
        }
        this.#write(message);
      },
      setProtocolVersion: (version: string) => {
        this.#isModern = isModernRevision(version);
        // A probe that it has ignored is not among what it still owes.
        this.#unanswered = new Unanswered();
      },
      close: async () => {
        if (this.#transport !== transport) return;
        this.#transport = undefined;
        this.#probe.stopWaiting();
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
    const { output } = this.#target;
    this.#restarted = true;
    this.#hooks.onProbeFatal();
    // One that gives another reason has crashed, and would only do so again.
    const lastWords = output.lastWords().join("\n");
    if (lastWords !== "" && !ABOUT_THE_PROTOCOL.test(lastWords)) return false;
    output.clear();
    this.#process = this.#attach(this.#target.startProgram());
    return true;
  }

  close(mayHaveWritten = false): Promise<void> {
    return this.#process.stop(mayHaveWritten ? GRACE_MS.afterWrites : GRACE_MS.afterReads);
  }

  #notReading(): YardError {
    const { name } = this.#target.server;
    const message = `${quoted(name)} has left more than the limit of ${MAX_UNREAD_MIB} MiB of its input unread`;
    return new YardError("LIMIT_EXCEEDED", message, {
      hint: "This request was not sent.",
      remedy: { action: "reconnect", server: name },
    });
  }

  #write(message: JSONRPCMessage): void {
    this.#process.write(`${stringifyExact(message)}\n`);
    this.#unanswered.onSent(message);
  }

  #onCancelled(id: unknown): void {
    // The SDK's listen requests have ids of text, and are no calls.
    if (typeof id === "number") this.#cancelled.add(id);
  }

  /** Returns whether the answer is for the wire alone. */
  #onAnswer(message: RawMessage): boolean {
    this.#unanswered.onAnswer(message.id as RequestId);
    // Later, so that a question which came just before this answer is judged first.
    if (this.#cancelled.delete(message.id))
      setImmediate(() => this.#cancelled.size === 0 && this.#hooks.onCancelledAnswered());
    return this.#probe.onAnswer(message);
  }

  #attach(process: Program): Program {
    const { server, settings } = this.#target;
    const onTooLarge = (id: number | undefined) => {
      const error = tooLargeError(server.name, settings.maxMessageBytes);
      if (id === undefined) settings.host.logger.debug(error.message);
      else this.#transport?.onmessage?.(failedAnswer(id, error));
    };
    const lines = messageLines(settings.maxMessageBytes, {
      onLine: (line) => this.#receive(line),
      onTooLarge,
    });
    process.read((chunk) => lines.push(chunk), onTooLarge);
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
    for (const raw of messages as RawMessage[]) {
      if (isLooseError(raw)) raw.id = this.#unanswered.attribute();
      if (!raw.method && this.#onAnswer(raw)) continue;
      const message = tidyMessage(raw, this.#target.server.name, this.#isModern);
      if (message) deliver(this.#transport?.onmessage, message);
      else this.#target.output.addStray(line);
    }
  }
}

function parseJson(text: string): unknown {
  try {
    // The first test spares a flood of log lines the cost of an exception each.
    return /^\[?\s*\{/.test(text) ? parseExact(text) : undefined;
  } catch {
    return undefined;
  }
}
