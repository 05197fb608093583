import { describeWithheld } from "@mcpyard/config";
import { isRecord, untilAborted, YardError } from "@mcpyard/core";
import {
  CLIENT_CAPABILITIES_META_KEY,
  type Client,
  type ClientCapabilities,
  isInputRequiredResult,
  LOG_LEVEL_META_KEY,
  ProtocolError,
  ProtocolErrorCode,
  type RequestOptions,
  type Tool,
} from "@modelcontextprotocol/client";
import { cancelledError, quoted, ServerError } from "../errors.js";
import { CALL_TIMEOUT_MS, type CallOptions, MAX_DELAY_MS } from "../options.js";
import { OWN_CAPABILITIES } from "../relayed-client.js";
import type { Callers } from "./callers.js";
import { explain } from "./explain.js";
import type { Input } from "./input.js";
import { WrappedData } from "./messages.js";
import { acceptRawResults, checkedResult } from "./results.js";
import { withParamHeaders } from "./sdk-internals.js";
import type { Target } from "./target.js";
import { followTask, TASKS_EXTENSION, taskIdIn } from "./tasks.js";
import { UNCHECKED } from "./validate.js";
import type { Wire } from "./wire.js";

const MAX_INPUT_ROUNDS = 32;

/** After these, the server has had the request and has not answered it, as far as we know. */
const UNANSWERED = new Set(["CANCELLED", "TIMEOUT", "CONNECTION_LOST", "SERVER_UNREACHABLE", "HTTP_ERROR"]);

type Fields = Record<string, unknown>;

export interface SessionRequest {
  method: string;
  params: Fields;
  /** The tool that is called. */
  tool?: Tool;
}

/** The requests that callers make of one session, each from its sending to its result. */
export class Requests {
  /** Whether a tool that may write has been called. */
  mayHaveWritten = false;
  readonly #client: Client;
  readonly #wire: Wire;
  readonly #target: Target;
  readonly #callers: Callers;
  readonly #input: Input;
  readonly #isModern: boolean;
  readonly #mirrorsArguments = new WeakMap<Tool, boolean>();

  constructor(client: Client, wire: Wire, target: Target, callers: Callers, input: Input) {
    this.#client = client;
    this.#wire = wire;
    this.#target = target;
    this.#callers = callers;
    this.#input = input;
    this.#isModern = client.getProtocolEra() === "modern";
    acceptRawResults(client);
  }

  /** Sends a request, again for each round of input that the server asks for, and follows it if it becomes a task. */
  async make(request: SessionRequest, call: CallOptions): Promise<object> {
    const { server } = this.#target;
    const timeout = Math.min(call.timeoutMs ?? server.definition.timeout ?? CALL_TIMEOUT_MS, MAX_DELAY_MS);
    if (call.signal?.aborted) throw cancelledError();
    const { key, end: untrack } = this.#callers.track(call);
    const options = {
      signal: call.signal,
      onprogress: call.onProgress,
      timeout,
      allowInputRequired: true,
      relatedRequestId: key,
    };
    try {
      let params = this.#paramsOf(request, call);
      let result = await this.#send(request, params, options).catch((error) => {
        if (!request.tool || call.client?.isModern || !wantsTasks(error)) throw error;
        // It has run nothing, and the task will be followed here.
        params = this.#paramsOf(request, call, { [TASKS_EXTENSION]: {} });
        return this.#send(request, params, options);
      });
      for (let round = 1; this.#isModern && isInputRequiredResult(result); round++) {
        if (round > MAX_INPUT_ROUNDS) {
          const message = `${quoted(server.name)} asked for input more than ${MAX_INPUT_ROUNDS} times in one call`;
          throw new YardError("LIMIT_EXCEEDED", message);
        }
        const input = await untilAborted(this.#input.fulfil(result, call), call.signal);
        result = await this.#send(request, { ...params, inputResponses: undefined, ...input }, options);
      }
      const taskId =
        request.tool && (this.#isModern || params.task) ? taskIdIn(result, this.#isModern) : undefined;
      if (taskId !== undefined) result = await this.#follow(taskId, result, call, timeout);
      untrack();
      if (result.isError === true) this.#warnOfWithheld(JSON.stringify(result.content ?? ""));
      return checkedResult(request.method, result, server.name, this.#isModern);
    } catch (thrown) {
      const error = call.signal?.aborted ? cancelledError() : explain(thrown, this.#target, this.#wire);
      // A server may ignore a cancellation, and ask for input for this call at any later time.
      untrack(UNANSWERED.has(error.code));
      if (error instanceof ServerError) this.#input.noteRefusal(error, call);
      this.#warnOfWithheld(error.message);
      if (error.code !== "TIMEOUT") throw error;
      throw new YardError("TIMEOUT", `${quoted(server.name)} did not answer within ${timeout / 1000} s`, {
        hint: 'The call was cancelled. To allow more time, set "timeout" in the entry, in milliseconds.',
      });
    }
  }

  /** Many servers start without their key, and miss it only in a call. Its answer is passed on unchanged. */
  #warnOfWithheld(failure: string): void {
    const { server, resolved, settings } = this.#target;
    const advice = describeWithheld({ withheld: resolved.withheld.filter((name) => failure.includes(name)) });
    if (advice) settings.host.logger.warn(`${quoted(server.name)} failed a call. ${advice}`);
  }

  #paramsOf(
    { params, tool }: SessionRequest,
    call: CallOptions,
    more?: ClientCapabilities["extensions"],
  ): Fields {
    const isTaskOnly = !this.#isModern && tool?.execution?.taskSupport === "required";
    if (!this.#isModern && !isTaskOnly && !call.params && !call.meta) return params;
    const all: Fields = { ...call.params, ...params, _meta: call.meta };
    if (isTaskOnly) all.task ??= {};
    if (!this.#isModern) return all;
    const offered = call.client?.capabilities ?? (more && OWN_CAPABILITIES);
    all.task = undefined;
    all._meta = {
      // The newest revision logs only when it is asked to.
      ...(call.onLog && { [LOG_LEVEL_META_KEY]: "debug" }),
      ...call.meta,
      ...(offered && {
        [CLIENT_CAPABILITIES_META_KEY]: more
          ? { ...offered, extensions: { ...offered.extensions, ...more } }
          : offered,
      }),
    };
    return all;
  }

  async #follow(taskId: string, created: Fields, call: CallOptions, timeout: number): Promise<Fields> {
    const isAsked = this.#isModern ? call.client?.isModern : call.params?.task !== undefined;
    const onTask = isAsked ? call.onTask : undefined;
    // A caller that has the task decides for itself how long to wait.
    const deadline = onTask ? undefined : AbortSignal.timeout(timeout);
    const signal = AbortSignal.any([this.#target.signal, call.signal ?? [], deadline ?? []].flat());
    onTask?.({ server: this.#target.server.name, taskId, answer: created });
    try {
      return await followTask(taskId, this.#isModern, {
        server: this.#target.server.name,
        signal,
        send: (method, params, until) =>
          this.#send({ method, params }, params, {
            signal: until,
            timeout: until ? MAX_DELAY_MS : timeout,
          }).catch((error) => {
            throw explain(error, this.#target, this.#wire);
          }),
        fulfil: onTask ? undefined : (requests) => this.#input.fulfil(requests, call),
      });
    } catch (error) {
      throw deadline?.aborted ? new YardError("TIMEOUT", "The task took too long") : error;
    }
  }

  #send({ method, tool }: SessionRequest, params: Fields, options: RequestOptions): Promise<Fields> {
    if (tool && tool.annotations?.readOnlyHint !== true) this.mayHaveWritten = true;
    const send = (all: RequestOptions) => this.#client.request({ method, params }, UNCHECKED, all);
    return tool && this.#mirrors(tool)
      ? withParamHeaders(this.#client, tool, params, options, send)
      : send(options);
  }

  /** Whether some of a tool's arguments must be repeated in HTTP headers. */
  #mirrors(tool: Tool): boolean {
    if (this.#wire.kind !== "http") return false;
    const mirrors =
      this.#mirrorsArguments.get(tool) ?? JSON.stringify(tool.inputSchema).includes('"x-mcp-header"');
    this.#mirrorsArguments.set(tool, mirrors);
    return mirrors;
  }
}

/** Whether a server of the newest revision runs the tool only for a client that takes tasks. */
function wantsTasks(error: unknown): boolean {
  if (!(error instanceof ProtocolError) || error.code !== ProtocolErrorCode.MissingRequiredClientCapability)
    return false;
  const data = error.data instanceof WrappedData ? error.data.data : undefined;
  const required = isRecord(data) ? (data.requiredCapabilities as ClientCapabilities | undefined) : undefined;
  return required?.extensions?.[TASKS_EXTENSION] !== undefined;
}
