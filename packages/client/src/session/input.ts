import { setTimeout as sleep } from "node:timers/promises";
import { isRecord, mapValues, ownValue, withPlainNumbers, YardError } from "@mcpyard/core";
import {
  type ElicitResult,
  type InputRequiredResult,
  ProtocolError,
  ProtocolErrorCode,
  type Result,
  specTypeSchemas,
} from "@modelcontextprotocol/client";
import { quoted, type ServerError } from "../errors.js";
import type { CallOptions, Question } from "../options.js";
import type { InputRequest, RelayedClient } from "../relayed-client.js";
import type { Callers } from "./callers.js";
import { rootsOf, rootsWithinBounds } from "./roots.js";
import type { Target } from "./target.js";
import { faultIn } from "./validate.js";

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

  /** Answers a request from before protocol 2026-07-28, which does not say what call it is for. */
  async answerLoose(received: InputRequest, signal: AbortSignal): Promise<Result> {
    const { server, settings } = this.#target;
    const { method, params } = received;
    const request = { method, params };
    const calls = this.#callers.concernedBy(received);
    if (!calls && method !== "roots/list") {
      settings.host.logger.warn(
        `Declined a question of ${quoted(server.name)}: it could be for several clients. ` +
          "A cancelled call counts until the server answers it or is reconnected.",
      );
      if (method === "elicitation/create") return DECLINED;
      throw new ProtocolError(ProtocolErrorCode.InvalidRequest, "The request could be for several clients");
    }
    const call = calls?.findLast(({ client, onElicit }) => client || onElicit) ?? {};
    const client = [call.client, settings.clientOf?.(server.name)].find((one) => one?.canAnswer(request));
    this.#noteVisit(params, call);
    if (!client) return this.#answer(request, call, signal, true);
    const asked = this.#relay({ answer: request }, client, signal).then(({ answer }) => answer as Result);
    return method === "roots/list" ? asked.catch(() => this.#answer(request, call, signal)) : asked;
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
    const { client } = call;
    const all = Object.entries(inputRequests as Record<string, InputRequest>);
    const theirs = all.filter(([, request]) => isRecord(request) && client?.canAnswer(request));
    const answers: [string, unknown][] = [];
    for (const entry of all) {
      if (!theirs.includes(entry)) answers.push([entry[0], await this.#answer(entry[1], call, signal)]);
    }
    if (client && theirs.length > 0)
      answers.push(...Object.entries(await this.#relay(Object.fromEntries(theirs), client, signal)));
    if (all.length === 0) await sleep(PAUSE_MS, undefined, { signal });
    return { ...(answers.length > 0 && { inputResponses: Object.fromEntries(answers) }), requestState };
  }

  async #relay(requests: Record<string, InputRequest>, client: RelayedClient, signal: AbortSignal) {
    return mapValues(await client.answer(requests, signal), (answer, key) =>
      ownValue(requests, key)?.method === "roots/list"
        ? rootsWithinBounds(answer, this.#target, client)
        : answer,
    );
  }

  /** What is answered here. `isLoose` means that a failure goes to the server, and not to the caller. */
  async #answer(
    request: InputRequest,
    call: CallOptions,
    signal: AbortSignal,
    isLoose = false,
  ): Promise<Result> {
    if (request?.method === "roots/list") return { roots: rootsOf(this.#target) };
    const isQuestion = request?.method === "elicitation/create";
    // The SDK's shared schema wants the id that only older revisions give to a URL request.
    const params = { elicitationId: "", ...request?.params };
    const fault = isQuestion && faultIn({ ...request, params }, specTypeSchemas.ElicitRequest);
    if (isQuestion && !fault) return this.#ask(withPlainNumbers(request.params) as Question, call, signal);
    if (isLoose && fault) throw new ProtocolError(ProtocolErrorCode.InvalidParams, fault);
    if (isLoose) throw new ProtocolError(ProtocolErrorCode.MethodNotFound, "Method not found");
    const { name } = this.#target.server;
    const wanted = quoted(`${request?.method}`);
    throw new YardError("INPUT_UNSUPPORTED", `${quoted(name)} needs input that cannot be given (${wanted})`);
  }

  async #ask(question: Question, call: CallOptions, signal: AbortSignal): Promise<ElicitResult> {
    const { server, settings } = this.#target;
    const elicit = call.onElicit ?? settings.onElicit;
    if (!elicit) return DECLINED;
    const answer = await elicit({ mode: "form", ...question } as Question, { server: server.name, signal });
    if (answer.action !== "accept" || question.mode === "url") return answer;
    const defaults = Object.entries(question.requestedSchema.properties).flatMap(([name, field]) =>
      field.default === undefined ? [] : [[name, field.default]],
    );
    return { ...answer, content: { ...Object.fromEntries(defaults), ...answer.content } };
  }
}
