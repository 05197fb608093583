import {
  type Caller,
  type CallOptions,
  EVERY_CAPABILITY,
  OWN_CAPABILITIES,
  type RelayedClient,
} from "@mcpyard/client";
import { ANY_FIELDS, type Call, canElicit, type InputRequest } from "@mcpyard/server-kit";
import type { ClientCapabilities, Notification, Server } from "@modelcontextprotocol/server";
import { askerOf, callerOf, lineTo } from "./caller.js";
import { noticesFor } from "./notices.js";

/** The server that asked decides how long to wait, and cancels. */
const NO_TIMEOUT_MS = 2 ** 31 - 1;

/** An older server is offered one set of capabilities for life, so with many clients it is all that any may have. */
const EVERYONE: RelayedClient = {
  capabilities: EVERY_CAPABILITY,
  isShared: true,
  canAnswer: () => false,
  answer: async () => ({}),
};

/** The clients of one gateway or bridge, as the servers behind it see them. */
export class Clients {
  readonly isSole: boolean;
  /** Whom servers are started for. Unset until a sole client has come. */
  standing: RelayedClient | undefined;
  readonly #isBridge: boolean;
  #sole: { caller: Caller; line: Server | undefined } | undefined;

  constructor(isSole: boolean, isBridge: boolean) {
    this.isSole = isSole;
    this.#isBridge = isBridge;
    this.standing = isSole ? undefined : EVERYONE;
  }

  /** A client is opening. A sole one takes the place of any before it. */
  greet(capabilities: ClientCapabilities, call: Call): void {
    if (!this.isSole) return;
    const line = lineTo(call);
    const ready = new Promise<void>((resolve) => {
      if (line) line.oninitialized = resolve;
    });
    this.#adopt(capabilities, call, line, ready);
  }

  /** A client of protocol 2026-07-28 need not open at all. */
  meet(call: Call): void {
    if (!this.standing) this.#adopt(call.capabilities, call, lineTo(call), undefined);
  }

  /** Sends a sole client a notification that belongs to no call. It fails only if the client is gone. */
  notify(notification: Notification): void {
    this.#sole?.line?.notification(notification).catch(() => {});
  }

  /** Whoever calls over HTTP may not be the owner. */
  isGuest({ transport }: Call): boolean {
    return transport === "http" && !this.isSole;
  }

  /** The same object for all calls that are known to come from one client. */
  callerOf(call: Call): Caller {
    this.meet(call);
    if (!this.#sole) return callerOf(call);
    // An older client's name is not known until its handshake has been answered.
    if (!this.#sole.caller.client && call.client) this.#sole.caller = { via: "gateway", client: call.client };
    return this.#sole.caller;
  }

  /** Ties a request to a server to the client's own: its other fields, progress, cancellation, questions and logs. */
  optionsFor(call: Call, params: { _meta?: Record<string, unknown> }): CallOptions {
    const { capabilities, era } = call;
    const { onLog, onElicitComplete } = noticesFor(call);
    // No spread, which on Node 20 would make a new hidden class for every call.
    return {
      onLog,
      onElicitComplete,
      signal: call.signal,
      onProgress: call.progress,
      caller: this.callerOf(call),
      ask: askerOf(call),
      // The token is the client's, and means nothing on our own connection.
      meta: params._meta && fieldsBut(params._meta, TOKEN),
      params: otherParams(params, call),
      client: {
        capabilities: this.#offerFor(capabilities),
        isModern: era === "modern",
        isShared: !this.isSole,
        canAnswer: (request) => canAnswer(capabilities, request),
        answer: (requests, signal) => call.input(requests, signal),
      },
    };
  }

  #adopt(
    capabilities: ClientCapabilities,
    call: Call,
    line: Server | undefined,
    ready: Promise<void> | undefined,
  ): void {
    this.#sole = { caller: { via: "gateway", client: call.client }, line };
    this.standing = {
      capabilities: this.#offerFor(capabilities),
      // What is not one of the three kinds, such as a question about a task of its own, is for it to judge.
      canAnswer: (request) => line !== undefined && canAnswer(capabilities, request, true),
      async answer(requests, signal) {
        await ready;
        const ask = async ([key, request]: [string, InputRequest]) => [
          key,
          await line?.request(request, ANY_FIELDS, { signal, timeout: NO_TIMEOUT_MS }),
        ];
        return Object.fromEntries(await Promise.all(Object.entries(requests).map(ask)));
      },
    };
  }

  /** A bridge adds nothing. A gateway's servers can also count on what it answers by itself. */
  #offerFor(capabilities: ClientCapabilities): ClientCapabilities {
    if (this.#isBridge) return capabilities;
    const { elicitation = OWN_CAPABILITIES.elicitation, roots = OWN_CAPABILITIES.roots } = capabilities;
    return Object.assign({ elicitation, roots }, capabilities);
  }
}

const TOKEN = ["progressToken"];
const PASSED_APART = ["_meta", "name", "uri", "arguments"];

/** The other fields, if there are any. */
function fieldsBut(fields: object, keys: readonly string[]): Record<string, unknown> | undefined {
  if (Object.keys(fields).every((key) => keys.includes(key))) return undefined;
  return Object.fromEntries(Object.entries(fields).filter(([key]) => !keys.includes(key)));
}

/** With the answers that a client brings unasked, which the SDK has taken out of them. */
function otherParams(params: object, { context: { mcpReq } }: Call): Record<string, unknown> | undefined {
  const others = fieldsBut(params, PASSED_APART);
  const [inputResponses, requestState] = [mcpReq.inputResponses, mcpReq.requestState()];
  return inputResponses || requestState ? { ...others, inputResponses, requestState } : others;
}

function canAnswer(
  capabilities: ClientCapabilities,
  { method, params }: InputRequest,
  otherwise = false,
): boolean {
  if (method === "elicitation/create")
    return canElicit(capabilities, params?.mode === "url" ? "url" : "form");
  if (method === "sampling/createMessage") return capabilities.sampling !== undefined;
  return method === "roots/list" ? capabilities.roots !== undefined : otherwise;
}
