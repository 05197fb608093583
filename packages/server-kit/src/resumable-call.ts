// Protocol 2026-07-28 has no requests from server to client. A question ends the request, and the client
// sends it again with the answer. The handler waits here meanwhile, so that it runs once in either era.
import { canonicalJson, sha256, YardError } from "@mcpyard/core";
import {
  type ElicitResult,
  type InputRequiredResult,
  isSpecType,
  ProtocolError,
  ProtocolErrorCode,
  type ServerContext,
} from "@modelcontextprotocol/server";
import { ANSWER_TIMEOUT_MS, type ElicitParams, type InputRequest, RequestCall } from "./call.js";

const STATE_PREFIX = "mcpyard-call:";
const MAX_WAITING_CALLS = 1_000;

type Requests = Record<string, InputRequest>;
type Answers = Record<string, unknown>;

interface Asked {
  requests: Requests;
  isAnswer(answers: Answers): boolean;
  resolve(answers: Answers): void;
  reject(reason: unknown): void;
}

/** A call that may span several requests. */
export class ResumableCall extends RequestCall {
  readonly #abort = new AbortController();
  readonly #asked: Asked[] = [];
  #outcome: Promise<unknown> | undefined;
  #onAsked: (() => void) | undefined;

  override get signal(): AbortSignal {
    return this.#abort.signal;
  }

  /** Runs until the handler has ended or has a question. */
  async advance<Result>(start: () => Result): Promise<{ result: Awaited<Result> } | { requests: Requests }> {
    const { signal } = this.context.mcpReq;
    const cancel = () => this.abort(signal.reason);
    if (signal.aborted) cancel();
    signal.addEventListener("abort", cancel);
    try {
      this.#outcome ??= (async () => start())();
      return await new Promise((resolve, reject) => {
        this.#outcome?.then((result) => resolve({ result: result as Awaited<Result> }), reject);
        this.#onAsked = () => this.#asked[0] && resolve({ requests: this.#asked[0].requests });
        this.#onAsked();
      });
    } finally {
      signal.removeEventListener("abort", cancel);
    }
  }

  /** Continues on the request that brings the answer. Without a valid one, the question is put again. */
  resume(context: ServerContext): void {
    this.context = context;
    const answers = context.mcpReq.inputResponses ?? {};
    if (this.#asked[0]?.isAnswer(answers)) this.#asked.shift()?.resolve(answers);
  }

  abort(reason: unknown): void {
    this.#abort.abort(reason);
    for (const { reject } of this.#asked.splice(0)) reject(this.signal.reason);
  }

  override async input(requests: Requests): Promise<Answers> {
    const isAsked = (key: string) => Object.hasOwn(requests, key);
    const answers = await this.#wait(requests, (given) => Object.keys(given).some(isAsked));
    return Object.fromEntries(Object.entries(answers).filter(([key]) => isAsked(key)));
  }

  protected override async ask(params: ElicitParams): Promise<ElicitResult> {
    const requests = { answer: { method: "elicitation/create", params } };
    return (await this.#wait(requests, ({ answer }) => isSpecType.ElicitResult(answer)))
      .answer as ElicitResult;
  }

  #wait(requests: Requests, isAnswer: Asked["isAnswer"]): Promise<Answers> {
    this.signal.throwIfAborted();
    return new Promise((resolve, reject) => {
      this.#asked.push({ requests, isAnswer, resolve, reject });
      this.#onAsked?.();
    });
  }
}

/** The calls of one server that wait for an answer. */
export class WaitingCalls {
  readonly #waiting = new Map<string, { call: ResumableCall; request: string; timer: NodeJS.Timeout }>();

  /** The call that this request continues, if it continues one. A state works once, for the same request and caller. */
  take(params: object, context: ServerContext): ResumableCall | undefined {
    const state = context.mcpReq.requestState();
    if (typeof state !== "string" || !state.startsWith(STATE_PREFIX)) return undefined;
    const waiting = this.#waiting.get(state);
    if (waiting?.request !== fingerprint(params, context)) {
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, "Invalid or expired requestState");
    }
    this.#waiting.delete(state);
    clearTimeout(waiting.timer);
    waiting.call.resume(context);
    return waiting.call;
  }

  /** The handler's result, or else its question. */
  async run<Result>(
    call: ResumableCall,
    params: object,
    start: () => Result,
  ): Promise<Awaited<Result> | InputRequiredResult> {
    const step = await call.advance(start);
    if ("result" in step) return step.result;
    const [oldest] = this.#waiting.keys();
    if (oldest && this.#waiting.size >= MAX_WAITING_CALLS) this.#drop(oldest);
    const requestState = STATE_PREFIX + crypto.randomUUID();
    const timer = setTimeout(() => this.#drop(requestState), ANSWER_TIMEOUT_MS).unref();
    this.#waiting.set(requestState, { call, request: fingerprint(params, call.context), timer });
    return {
      resultType: "input_required",
      inputRequests: step.requests,
      requestState,
    } as InputRequiredResult;
  }

  close(): void {
    for (const state of this.#waiting.keys()) this.#drop(state);
  }

  #drop(state: string): void {
    const waiting = this.#waiting.get(state);
    this.#waiting.delete(state);
    clearTimeout(waiting?.timer);
    waiting?.call.abort(new YardError("NO_ANSWER", "The client did not answer the request for input"));
  }
}

function fingerprint(params: object, context: ServerContext): string {
  const caller = context.http?.authInfo?.clientId ?? null;
  return sha256(canonicalJson([context.mcpReq.method, caller, { ...params, _meta: undefined }]));
}
