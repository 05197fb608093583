import { isRecord, parseExact, quietly, stringifyExact } from "@mcpyard/core";
import type { CallOptions } from "../../options.js";
import type { Link } from "../link.js";
import type { Order, Report } from "../protocol.js";
import { LIMITS, MIB } from "./limits.js";

export type CallerLink = Link<Report, Order>;

export type Fields = Record<string, unknown>;

export interface Message {
  id?: unknown;
  method?: string;
  params?: Fields;
  result?: Fields;
  error?: unknown;
}

/** The messages of a line, or nothing if it is not protocol. */
export function messagesIn(line: Buffer): Message[] | undefined {
  const text = line.toString().trim();
  const messages = [/^[[{]/.test(text) && quietly(() => parseExact(text))].flat();
  return messages.every((one) => isRecord(one) && one.jsonrpc === "2.0")
    ? (messages as Message[])
    : undefined;
}

export function metaOf(holder: Fields | undefined): Fields | undefined {
  return isRecord(holder?._meta) ? holder._meta : undefined;
}

export function refusal(message: string): Message {
  return { error: { code: -32603, message } };
}

let count = 0;

/** One caller of one server, with all that is its own there. */
export class Member {
  readonly name = `${++count}`;
  readonly link: CallerLink;
  /** Our ids of its unanswered requests, by its own. */
  readonly requests = new Map<unknown, number>();
  /** The server's requests that it has yet to answer, with their methods. */
  readonly questions = new Map<unknown, string>();
  readonly subscriptions = new Set<string>();
  readonly tasks = new Set<unknown>();

  constructor(link: CallerLink) {
    this.link = link;
  }

  /** One of its calls, as `Callers` knows them. */
  call(signal: AbortSignal): CallOptions {
    return { caller: this.name, signal, onLog() {} };
  }

  deliver(message: Message): void {
    if (this.#keepsUp()) this.link.write(`${stringifyExact({ jsonrpc: "2.0", ...message })}\n`);
  }

  tell(report: Report): void {
    if (this.#keepsUp()) this.link.send(report);
  }

  /** One that has stopped reading is let go, so that it holds up nobody else. */
  #keepsUp(): boolean {
    if (this.link.unread > LIMITS.unreadMiB * MIB) this.link.close();
    return this.link.isOpen;
  }
}
