import type { JSONRPCMessage, RequestId } from "@modelcontextprotocol/server";

/** The most messages in one batch, on any transport. */
export const MAX_BATCH = 100;

interface Batch {
  unanswered: number;
  answers: string[];
}

/** Protocol 2025-03-26 lets a client send several requests as one list, and they are answered as one. */
export class Batches {
  readonly #byRequest = new Map<RequestId, Batch>();
  readonly #write: (json: string) => void;

  constructor(write: (json: string) => void) {
    this.#write = write;
  }

  add(messages: readonly JSONRPCMessage[]): void {
    const batch: Batch = { unanswered: 0, answers: [] };
    for (const message of messages) {
      if (!("method" in message && "id" in message) || this.#byRequest.has(message.id)) continue;
      this.#byRequest.set(message.id, batch);
      batch.unanswered++;
    }
  }

  /** Takes the answer to a request, if that is part of a batch. A cancelled one has no `json`. */
  settle(id: RequestId, json?: string): boolean {
    const batch = this.#byRequest.get(id);
    if (!batch) return false;
    this.#byRequest.delete(id);
    if (json) batch.answers.push(json);
    if (--batch.unanswered === 0 && batch.answers.length > 0) this.#write(`[${batch.answers.join()}]`);
    return true;
  }
}
