import { untilAborted, YardError } from "@mcpyard/core";
import {
  type CallToolRequest,
  type Client,
  type Implementation,
  isInputRequiredResult,
  LOG_LEVEL_META_KEY,
  type RequestOptions,
  SERVER_INFO_META_KEY,
  type ServerCapabilities,
  specTypeSchemas,
  type Tool,
} from "@modelcontextprotocol/client";
import { LIST_KINDS, type Listing, type ListKind } from "../catalogue/catalogue.js";
import { cancelledError, quoted, ServerError } from "../errors.js";
import { CALL_TIMEOUT_MS, type CallOptions, MAX_DELAY_MS } from "../options.js";
import type { ServerProcess } from "../stdio/process.js";
import { StdioWire } from "../stdio/wire.js";
import { atMost } from "../wait.js";
import { Callers } from "./callers.js";
import { type ChangeHooks, handleAnnouncements, listenToLists, listenToResource } from "./changes.js";
import { explain } from "./explain.js";
import { handshake } from "./handshake.js";
import { Input } from "./input.js";
import { acceptRawListings, listAll } from "./list.js";
import { logRouter } from "./logs.js";
import { rootsOf } from "./roots.js";
import type { Target } from "./target.js";
import type { Wire, WireHooks } from "./wire.js";

const MAX_INPUT_ROUNDS = 32;
const LISTEN_WAIT_MS = 1_000;
const HEADER_MISMATCH = -32020;

/** After these, the server has had the request and has not answered it, as far as we know. */
const UNANSWERED = new Set(["CANCELLED", "TIMEOUT", "CONNECTION_LOST", "SERVER_UNREACHABLE", "HTTP_ERROR"]);

// Naming the schema also spares each request a failed parse, by which the SDK would look for one.
const RESULTS = {
  "tools/call": specTypeSchemas.CallToolResult,
  "prompts/get": specTypeSchemas.GetPromptResult,
  "resources/read": specTypeSchemas.ReadResourceResult,
  "completion/complete": specTypeSchemas.CompleteResult,
};

export interface SessionRequest {
  method: keyof typeof RESULTS;
  params: Record<string, unknown>;
  /** The tool that is called. */
  tool?: Tool;
}

export interface SessionHooks extends ChangeHooks, Omit<WireHooks, "onGap" | "onCancelledAnswered"> {}

/** What a handshake has settled. */
export interface ConnectionDetails {
  /** `sse` also when an entry with no type turned out to be for an SSE server. */
  readonly transport: "stdio" | "http" | "sse";
  readonly protocolVersion: string;
  readonly serverInfo: Implementation | undefined;
  readonly capabilities: ServerCapabilities;
  readonly pid: number | undefined;
  /** When the start began, in milliseconds since the epoch. */
  readonly startedAt: number;
  /** How long it took until the handshake was done. */
  readonly startMs: number;
}

/** A server from its handshake to its end. This module and those below it are all that load the SDK. */
export class Session {
  readonly #client: Client;
  readonly #wire: Wire;
  readonly #target: Target;
  readonly #callers: Callers;
  readonly #input: Input;
  readonly #hooks: SessionHooks;
  readonly #listening: Promise<void>;
  readonly #mirrorsArguments = new WeakMap<Tool, boolean>();
  #mayHaveWritten = false;

  private constructor(
    client: Client,
    wire: Wire,
    target: Target,
    callers: Callers,
    input: Input,
    hooks: SessionHooks,
  ) {
    this.#client = client;
    this.#wire = wire;
    this.#target = target;
    this.#callers = callers;
    this.#input = input;
    this.#hooks = hooks;
    this.#listening = atMost(LISTEN_WAIT_MS, listenToLists(client, target, hooks));
  }

  /** `process` is the server's, if it is a stdio one. It is ended if the handshake fails. */
  static async open(
    target: Target,
    process: ServerProcess | undefined,
    skipProbe: boolean,
    hooks: SessionHooks,
  ) {
    const { signal } = target;
    const callers = new Callers();
    const wireHooks = {
      ...hooks,
      onGap: () => hooks.onListChanged(LIST_KINDS),
      onCancelledAnswered: () => callers.forgetAbandoned(),
    };
    const wire: Wire = process
      ? new StdioWire(target, process, wireHooks)
      : new (await import("../http/wire.js")).HttpWire(target, wireHooks);
    const input = new Input(target, callers);
    function prepare(client: Client): void {
      client.setRequestHandler("roots/list", () => ({ roots: rootsOf(target) }));
      client.setRequestHandler("elicitation/create", ({ params }, { mcpReq }) =>
        input.answerLoose(params, mcpReq.signal),
      );
      client.setNotificationHandler("notifications/elicitation/complete", ({ params }) =>
        input.onVisited(params.elicitationId),
      );
      handleAnnouncements(client, { ...hooks, onLog: logRouter(target, callers, hooks.onLog) });
      acceptRawListings(client);
    }
    try {
      signal.throwIfAborted();
      const client = await untilAborted(
        handshake(wire, { app: target.settings.host.app, skipProbe, signal, prepare }),
        signal,
      );
      target.settings.checkServer?.(client.getServerVersion());
      return new Session(client, wire, target, callers, input, hooks);
    } catch (error) {
      const failure = explain(error, target, wire);
      await wire.close();
      throw failure;
    }
  }

  get instructions(): string | undefined {
    return this.#client.getInstructions();
  }

  get capabilities(): ServerCapabilities {
    return this.#client.getServerCapabilities() ?? {};
  }

  get isModern(): boolean {
    return this.#client.getProtocolEra() === "modern";
  }

  get ignoredProbe(): boolean {
    return this.#wire.ignoredProbe === true;
  }

  describe(startedAt: number): ConnectionDetails {
    return {
      transport: this.#wire.kind,
      protocolVersion: this.#client.getNegotiatedProtocolVersion() ?? "",
      serverInfo: this.#client.getServerVersion(),
      capabilities: this.capabilities,
      pid: this.#wire.pid,
      startedAt,
      startMs: Date.now() - startedAt,
    };
  }

  async list(kind: ListKind, known: readonly Tool[] | undefined, signal: AbortSignal): Promise<Listing> {
    // A change between the listing and the server's agreement to announce it would go unseen.
    await this.#listening;
    return listAll(kind, this.#client, this.#target, known ?? [], signal).catch((error) => {
      throw explain(error, this.#target, this.#wire);
    });
  }

  /** Sends a request, and again for each round of input that the server asks for. */
  async request(request: SessionRequest, call: CallOptions): Promise<object> {
    const { server } = this.#target;
    const timeout = Math.min(call.timeoutMs ?? server.definition.timeout ?? CALL_TIMEOUT_MS, MAX_DELAY_MS);
    const options = { signal: call.signal, onprogress: call.onProgress, timeout, allowInputRequired: true };
    if (call.signal?.aborted) throw cancelledError();
    const untrack = this.#callers.track(call);
    try {
      // The newest revision logs only when it is asked to.
      const meta = call.onLog && this.isModern ? { [LOG_LEVEL_META_KEY]: "debug", ...call.meta } : call.meta;
      const params = meta ? { ...request.params, _meta: meta } : request.params;
      let result = await this.#send(request, params, options);
      for (let round = 1; isInputRequiredResult(result); round++) {
        if (round > MAX_INPUT_ROUNDS) {
          const message = `${quoted(server.name)} asked for input more than ${MAX_INPUT_ROUNDS} times in one call`;
          throw new YardError("LIMIT_EXCEEDED", message);
        }
        const input = await untilAborted(this.#input.fulfil(result, call), call.signal);
        result = await this.#send(request, { ...params, ...input }, options);
      }
      untrack();
      return withoutServerInfo(result);
    } catch (thrown) {
      const error = call.signal?.aborted ? cancelledError() : explain(thrown, this.#target, this.#wire);
      // A server may ignore a cancellation, and ask for input for this call at any later time.
      untrack(UNANSWERED.has(error.code));
      if (error instanceof ServerError) this.#input.noteRefusal(error, call);
      if (error.code !== "TIMEOUT") throw error;
      throw new YardError("TIMEOUT", `${quoted(server.name)} did not answer within ${timeout / 1000} s`, {
        hint: 'The call was cancelled. To allow more time, set "timeout" in the entry, in milliseconds.',
      });
    }
  }

  /** Whether a request was refused because its `Mcp-Param` headers are not those that the tool now wants. */
  isHeaderMismatch(error: unknown): boolean {
    const hasHeaders = this.#wire.kind === "http" && this.isModern;
    return hasHeaders && error instanceof ServerError && error.rpc.code === HEADER_MISMATCH;
  }

  watchResource(uri: string): () => void {
    return listenToResource(uri, this.#client, this.#target, this.#hooks);
  }

  async close(): Promise<void> {
    // Running calls fail at once, while a process still has its time to exit.
    await Promise.all([
      this.#wire.close(this.#mayHaveWritten),
      this.#wire.kind === "stdio" && this.#client.close(),
    ]);
  }

  #send({ method, tool }: SessionRequest, params: object, options: RequestOptions): Promise<object> {
    if (tool && tool.annotations?.readOnlyHint !== true) this.#mayHaveWritten = true;
    if (!tool || !this.#mirrors(tool))
      return this.#client.request({ method, params: params as never }, RESULTS[method], options);
    // With no output schema, so that a result is passed on as the server gave it.
    const toolDefinition = { name: tool.name, inputSchema: tool.inputSchema };
    return this.#client.callTool(params as CallToolRequest["params"], { ...options, toolDefinition });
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

/** The newest revision signs every result. That is about the connection, and would mislead if relayed. */
function withoutServerInfo(result: object): object {
  const { _meta: meta } = result as { _meta?: Record<string, unknown> };
  if (!meta || !(SERVER_INFO_META_KEY in meta)) return result;
  const { _meta: _, ...rest } = result as { _meta: unknown };
  const { [SERVER_INFO_META_KEY]: __, ...otherMeta } = meta;
  return Object.keys(otherMeta).length > 0 ? { ...rest, _meta: otherMeta } : rest;
}
