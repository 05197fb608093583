import type { JSONRPCMessage, RequestId } from "@modelcontextprotocol/client";

/** How long the probe may go unanswered before the ping, and again after the ping's answer. */
const PATIENCE_MS = 200;
const PING_ID = "mcpyard-ping";

/**
 * The question for a server's protocol revisions, which some older servers ignore. To tell that from a
 * slow start, it is followed by a ping, which only older revisions have.
 */
export class Probe {
  /** Set while the server has not answered. */
  #id: RequestId | undefined;
  #timer: NodeJS.Timeout | undefined;
  readonly #write: (message: JSONRPCMessage) => void;
  readonly #answer: (message: JSONRPCMessage) => void;

  /** `write` sends to the server, and `answer` to the SDK in the server's place. */
  constructor(write: (message: JSONRPCMessage) => void, answer: (message: JSONRPCMessage) => void) {
    this.#write = write;
    this.#answer = answer;
  }

  get isUnanswered(): boolean {
    return this.#id !== undefined;
  }

  onSent({ id, method, params }: { id: RequestId; method: string; params?: { _meta?: object } }): void {
    this.stopWaiting();
    if (method !== "server/discover") return;
    this.#id = id;
    // Without the probe's `_meta`, a server that speaks both would take us for an older client.
    const ping = { jsonrpc: "2.0", id: PING_ID, method: "ping", params: { _meta: params?._meta } };
    this.#soon(() => this.#write(ping as JSONRPCMessage));
  }

  /** Returns whether the answer was the ping's, of which the SDK knows nothing. */
  onAnswer(message: Record<string, unknown>): boolean {
    const id = this.#id;
    if (message.id === id) {
      this.#id = undefined;
      this.stopWaiting();
    }
    if (message.id !== PING_ID) return false;
    if (id !== undefined && this.#timer && "result" in message)
      this.#soon(() => this.#answer({ jsonrpc: "2.0", id, error: { code: -32601, message: "No answer" } }));
    return true;
  }

  stopWaiting(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  #soon(act: () => void): void {
    this.stopWaiting();
    this.#timer = setTimeout(act, PATIENCE_MS).unref();
  }
}
