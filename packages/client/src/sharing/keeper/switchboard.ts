// Makes many callers look like one client to a server, and gives each only what is its own.
import { isRecord, stringifyExact } from "@mcpyard/core";
import type { JSONRPCMessage } from "@modelcontextprotocol/client";
import { Callers } from "../../session/callers.js";
import { Unanswered } from "../../stdio/unanswered.js";
import type { Attachment, Wanted } from "../protocol.js";
import { Belongings } from "./belongings.js";
import { LIMITS, MIB } from "./limits.js";
import { type Fields, type Member, type Message, metaOf, refusal } from "./member.js";
import { Questions } from "./questions.js";

/** A server that obeys a cancellation says nothing. One that goes on may still ask something, for this long. */
const ABANDONED_MS = 60_000;
/** A call whose question was just answered for a caller who has left mostly ends by itself within this time. */
const WIND_UP_MS = 500;

/** For these a server does no work of a caller's, so its questions and logs are not theirs. */
const UPKEEP =
  /^(initialize|ping|server\/discover|subscriptions\/listen|resources\/(un)?subscribe|.*\/list)$/;
const FOR_EVERYONE = /^notifications\/(\w+\/list_changed|elicitation\/complete)$/;
const SUBSCRIPTION = "io.modelcontextprotocol/subscriptionId";

interface Input {
  readonly unread: number;
  write(text: string): void;
}

interface Pending {
  readonly member: Member;
  /** The caller's own. */
  readonly id: unknown;
  readonly method: string;
  /** Unset for upkeep. */
  readonly call: { abort: AbortController; end(): void } | undefined;
  timer?: NodeJS.Timeout;
}

export class Switchboard {
  readonly members = new Set<Member>();
  /** Set once the first caller's handshake is done. */
  era: Attachment["era"];
  hasBeenCalled = false;
  readonly #input: Input;
  readonly #offer: Wanted["offer"];
  readonly #callers = new Callers();
  readonly #belongings = new Belongings(this.members);
  readonly #questions: Questions;
  readonly #pending = new Map<unknown, Pending>();
  #unanswered = new Unanswered();
  #initialized: Fields | undefined;
  #lastId = 0;

  constructor(input: Input, { offer, roots }: Pick<Wanted, "offer" | "roots">) {
    this.#input = input;
    this.#offer = offer;
    this.#questions = new Questions(roots, (message) => this.#send(message));
  }

  open(): void {
    this.era = this.#initialized ? "legacy" : "modern";
    // A probe that it has ignored is not among what it still owes.
    this.#unanswered = new Unanswered();
  }

  get owesAnswers(): boolean {
    return this.#pending.size > 0;
  }

  /** The callers that have a call running, or else all. */
  atWork(): Member[] {
    const working = [...this.#pending.values()].filter(({ call }) => call).map(({ member }) => member);
    return [...new Set(working.length > 0 ? working : this.members)];
  }

  fromCaller(member: Member, message: Message): void {
    const { id, method, params } = message;
    if (method === undefined) this.#questions.onAnswer(member, message);
    else if (id !== undefined) this.#onRequest(member, method, message);
    else if (method === "notifications/cancelled") this.#cancel(member.requests.get(params?.requestId));
    else if (method === "notifications/initialized" && this.era) return;
    // Its roots are fixed.
    else if (method !== "notifications/roots/list_changed" && !this.#isBehind) this.#send(message);
  }

  fromServer(message: Message): void {
    const { id, method } = message;
    if (typeof method !== "string") this.#onAnswer(message);
    else if (id === undefined || id === null) this.#onNotification(method, message);
    else if (!this.#questions.ask(this.#concernedBy(message), message))
      for (const member of this.atWork()) member.tell({ type: "declined" });
  }

  onTooLarge(id: number | undefined): void {
    const pending = this.#settle(id);
    pending?.member.tell({ type: "tooLarge", id: pending.id as number });
  }

  /** Ends all that a caller has left behind. */
  leave(member: Member): void {
    this.members.delete(member);
    const wasAsked = this.#questions.withdraw(member);
    for (const id of member.requests.values()) {
      if (wasAsked) setTimeout(() => this.#cancel(id), WIND_UP_MS).unref();
      else this.#cancel(id);
    }
    for (const request of this.#belongings.release(member)) this.#send({ id: ++this.#lastId, ...request });
  }

  get #isBehind(): boolean {
    return this.#input.unread > LIMITS.unreadMiB * MIB;
  }

  #send(message: Message): void {
    this.#input.write(`${stringifyExact(Object.assign(message, { jsonrpc: "2.0" }))}\n`);
    this.#unanswered.onSent(message as JSONRPCMessage);
  }

  /** Messages are changed in place, since a copy would lose how their numbers were spelled. */
  #onRequest(member: Member, method: string, message: Message): void {
    const { id, params } = message;
    const answer = this.#answerHere(member, method, params);
    if (answer) {
      member.deliver({ id, ...answer });
      return;
    }
    if (method === "initialize" && params) params.capabilities = this.#offer;
    const meta = metaOf(params);
    if (meta?.progressToken !== undefined)
      meta.progressToken = `${member.name}:${JSON.stringify(meta.progressToken)}`;
    message.id = ++this.#lastId;
    this.#send(message);
    const abort = new AbortController();
    const call = UPKEEP.test(method)
      ? undefined
      : { abort, ...this.#callers.track(member.call(abort.signal)) };
    this.hasBeenCalled ||= call !== undefined;
    this.#pending.set(this.#lastId, { member, id, method, call });
    member.requests.set(id, this.#lastId);
  }

  /** The answer to a request that must not reach the server. */
  #answerHere(member: Member, method: string, params: Fields | undefined): Message | undefined {
    if (this.era === "legacy" && method === "initialize") return { result: this.#initialized as Fields };
    if (method === (this.era && { legacy: "server/discover", modern: "initialize" }[this.era]))
      return { error: { code: -32601, message: "Method not found" } };
    if (member.requests.size >= LIMITS.requests)
      return refusal(`A caller of a shared server can have ${LIMITS.requests} requests under way`);
    if (this.#isBehind) return refusal(`It has left more than ${LIMITS.unreadMiB} MiB of its input unread`);
    return this.#belongings.onRequest(member, method, params);
  }

  #cancel(id: number | undefined): void {
    const pending = this.#pending.get(id);
    if (!pending || pending.timer) return;
    pending.member.requests.delete(pending.id);
    // An older server may exit at anything that comes before its handshake.
    if (this.era) this.#send({ method: "notifications/cancelled", params: { requestId: id } });
    pending.call?.abort.abort();
    if (pending.call) pending.timer = setTimeout(() => this.#settle(id), ABANDONED_MS).unref();
    else this.#settle(id);
  }

  #settle(id: unknown): Pending | undefined {
    const pending = this.#pending.get(id);
    this.#unanswered.onAnswer(id as number);
    this.#pending.delete(id);
    if (pending && !pending.timer) pending.member.requests.delete(pending.id);
    clearTimeout(pending?.timer);
    pending?.call?.end();
    return pending;
  }

  #onAnswer(message: Message): void {
    const isLoose = (message.id ?? undefined) === undefined && message.error;
    // The SDK, too, takes an id that comes back as text.
    const pending = this.#settle(isLoose ? this.#unanswered.attribute() : Number(message.id));
    if (!pending) return;
    const { member, method, id } = pending;
    const { result } = message;
    if (isRecord(result)) {
      if (method === "initialize") this.#initialized = result;
      const meta = metaOf(result);
      if (meta?.[SUBSCRIPTION] !== undefined) meta[SUBSCRIPTION] = id;
      this.#belongings.onResult(member, method, result);
    }
    member.deliver(Object.assign(message, { id }));
  }

  #onNotification(method: string, message: Message): void {
    for (const member of this.#audienceOf(method, isRecord(message.params) ? message.params : {}))
      member?.deliver(message);
  }

  /** Also puts its caller's own ids back into `params`. */
  #audienceOf(method: string, params: Fields): Iterable<Member | undefined> {
    const meta = metaOf(params);
    if (method === "notifications/progress") {
      const [, name, token] = /^(\d+):(.+)$/s.exec(`${params.progressToken}`) ?? [];
      if (token) params.progressToken = JSON.parse(token);
      return [this.#named(name)];
    }
    if (method === "notifications/cancelled" && this.era !== "modern")
      return [this.#questions.onCancelled(params.requestId)];
    const [holder, key] = method === "notifications/cancelled" ? [params, "requestId"] : [meta, SUBSCRIPTION];
    if (holder?.[key] !== undefined) {
      const stream = holder === params ? this.#settle(holder[key]) : this.#pending.get(Number(holder[key]));
      holder[key] = stream?.id;
      return [stream?.member];
    }
    if (FOR_EVERYONE.test(method)) return this.members;
    return this.#belongings.ownersOf(method, params) ?? [this.#forNotice()];
  }

  #forNotice(): Member | undefined {
    return this.#callers.latest ? this.#named(this.#callers.forNotice()?.call.caller) : this.#sole();
  }

  /** The one caller that a server's request can be for. */
  #concernedBy({ method = "", params }: Message): Member | undefined {
    const owners = this.#belongings.ownersOf(method, isRecord(params) ? params : {});
    if (owners) return owners[0];
    const { latest, hasHadSeveral } = this.#callers;
    if (!latest) return this.#sole();
    return this.#named((hasHadSeveral ? this.#callers.running()?.[0] : latest)?.caller);
  }

  #sole(): Member | undefined {
    return this.members.size === 1 ? [...this.members][0] : undefined;
  }

  #named(name: unknown): Member | undefined {
    for (const member of this.members) if (member.name === name) return member;
    return undefined;
  }
}
