import type { JSONRPCMessage, RequestId } from "@modelcontextprotocol/client";

/** Past this many, nothing is ever attributed, so more need not be kept. */
const MAX_KEPT = 1_000;

/** What a server has yet to answer, to work out which request an error with no id is for. */
export class Unanswered {
  /** For each request, how many other messages had been sent before it. */
  readonly #requests = new Map<RequestId, number>();
  #othersSent = 0;
  /** How many of those the server is past. Some servers answer a notification with an error. */
  #othersPassed = 0;

  onSent(message: JSONRPCMessage): void {
    if (!("method" in message && "id" in message)) this.#othersSent++;
    else if (message.method !== "subscriptions/listen" && this.#requests.size < MAX_KEPT)
      this.#requests.set(message.id, this.#othersSent);
  }

  onAnswer(id: RequestId): void {
    this.#othersPassed = Math.max(this.#othersPassed, this.#requests.get(id) ?? 0);
    this.#requests.delete(id);
  }

  /** The one request that such an error can be for, if there is just one. */
  attribute(): RequestId | undefined {
    if (this.#othersPassed === this.#othersSent)
      return this.#requests.size === 1 ? this.#requests.keys().next().value : undefined;
    this.#othersPassed++;
    return undefined;
  }
}
