import { setTimeout as sleep } from "node:timers/promises";
import { isRecord, YardError } from "@mcpyard/core";
import {
  type ElicitResult,
  type InputRequiredResult,
  isSpecType,
  ProtocolErrorCode,
} from "@modelcontextprotocol/client";
import { quoted, type ServerError } from "../errors.js";
import type { CallOptions, Question } from "../options.js";
import type { Callers } from "./callers.js";
import { rootsOf } from "./roots.js";
import type { Target } from "./target.js";

const DECLINED: ElicitResult = { action: "decline" };

/** How long to wait before asking again, when a server wants nothing but another round. */
const PAUSE_MS = 250;

/** A server need not say when a visit is done, so the oldest are forgotten. */
const MAX_VISITS = 1_000;

/** Takes a server's requests for input to the caller that they concern. */
export class Input {
  readonly #target: Target;
  readonly #callers: Callers;
  /** Whom to tell when each URL has done its job. */
  readonly #visitors = new Map<string, CallOptions["onElicitComplete"]>();

  constructor(target: Target, callers: Callers) {
    this.#target = target;
    this.#callers = callers;
  }

  /** Answers a question from before protocol 2026-07-28, which does not say what call it is for. */
  async answerLoose(question: Question, signal: AbortSignal): Promise<ElicitResult> {
    const calls = this.#callers.running();
    if (calls) {
      const call = calls.findLast(({ onElicit }) => onElicit) ?? {};
      this.#noteVisit(question, call);
      return this.#ask(question, call, signal);
    }
    const { server, settings } = this.#target;
    settings.host.logger.warn(
      `Declined a question of ${quoted(server.name)}: it could be for several clients. ` +
        "A cancelled call counts until the server answers it or is reconnected.",
    );
    return DECLINED;
  }

  /** An older server may also ask for URLs to be visited by refusing the call. */
  noteRefusal({ rpc }: ServerError, call: CallOptions): void {
    if (rpc.code !== ProtocolErrorCode.UrlElicitationRequired || !isRecord(rpc.data)) return;
    for (const question of [rpc.data.elicitations].flat()) this.#noteVisit(question, call);
  }

  onVisited(elicitationId: string): void {
    const tell = this.#visitors.get(elicitationId);
    this.#visitors.delete(elicitationId);
    tell?.(elicitationId);
  }

  #noteVisit(question: unknown, { onElicitComplete }: CallOptions): void {
    if (!isRecord(question) || typeof question.elicitationId !== "string") return;
    this.#visitors.set(question.elicitationId, onElicitComplete);
    if (this.#visitors.size > MAX_VISITS) this.#visitors.delete(this.#visitors.keys().next().value as string);
  }

  /** What to add to a request's parameters, to send it again with the input that it lacked. */
  async fulfil(
    { inputRequests = {}, requestState }: InputRequiredResult,
    call: CallOptions,
  ): Promise<object> {
    const signal = call.signal ?? this.#target.signal;
    const answers: [string, unknown][] = [];
    for (const [key, request] of Object.entries(inputRequests)) {
      answers.push([key, await this.#answer(request, call, signal)]);
    }
    if (answers.length === 0) await sleep(PAUSE_MS, undefined, { signal });
    return { ...(answers.length > 0 && { inputResponses: Object.fromEntries(answers) }), requestState };
  }

  #answer(request: { method?: string; params?: object }, call: CallOptions, signal: AbortSignal) {
    if (request?.method === "roots/list") return { roots: rootsOf(this.#target) };
    // The SDK's shared schema wants the id that only older revisions give to a URL request.
    const params = { elicitationId: "", ...request?.params };
    if (isSpecType.ElicitRequest({ ...request, params }))
      return this.#ask(request.params as Question, call, signal);
    const { name } = this.#target.server;
    const wanted = quoted(`${request?.method}`);
    throw new YardError("INPUT_UNSUPPORTED", `${quoted(name)} needs input that cannot be given (${wanted})`);
  }

  async #ask(question: Question, call: CallOptions, signal: AbortSignal): Promise<ElicitResult> {
    const { server, settings } = this.#target;
    const elicit = call.onElicit ?? settings.onElicit;
    if (!elicit) return DECLINED;
    const answer = await elicit(question, { server: server.name, signal });
    if (answer.action !== "accept" || question.mode === "url") return answer;
    const defaults = Object.entries(question.requestedSchema.properties).flatMap(([name, field]) =>
      field.default === undefined ? [] : [[name, field.default]],
    );
    return { ...answer, content: { ...Object.fromEntries(defaults), ...answer.content } };
  }
}
