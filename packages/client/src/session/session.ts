import { describeWithheld } from "@mcpyard/config";
import { untilAborted, YardError } from "@mcpyard/core";
import type { Client, Implementation, Notification, ServerCapabilities } from "@modelcontextprotocol/client";
import { LIST_KINDS, type Listing, type ListKind } from "../catalogue/catalogue.js";
import { ServerError } from "../errors.js";
import type { CallOptions } from "../options.js";
import { OWN_CAPABILITIES } from "../relayed-client.js";
import { StdioWire } from "../stdio/wire.js";
import { atMost } from "../wait.js";
import { Callers } from "./callers.js";
import { type ChangeHooks, handleAnnouncements, listenToLists, listenToResource } from "./changes.js";
import { explain } from "./explain.js";
import { handshake } from "./handshake.js";
import { Input } from "./input.js";
import { acceptRawListings, listAll } from "./list.js";
import { logRouter } from "./logs.js";
import { Requests, type SessionRequest } from "./requests.js";
import type { Program, Target } from "./target.js";
import type { Wire, WireHooks } from "./wire.js";

const LISTEN_WAIT_MS = 1_000;
const HEADER_MISMATCH = -32020;

export interface SessionHooks
  extends ChangeHooks,
    Omit<WireHooks, "onGap" | "onOrigin" | "onCancelledAnswered"> {}

/** What a handshake has settled. */
export interface ConnectionDetails {
  /** `sse` also when an entry with no type turned out to be for an SSE server. */
  readonly transport: "stdio" | "http" | "sse";
  readonly protocolVersion: string;
  readonly serverInfo: Implementation | undefined;
  readonly capabilities: ServerCapabilities;
  readonly pid: number | undefined;
  /** Whether it is a shared process that was running already. */
  readonly joined?: boolean | undefined;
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
  readonly #requests: Requests;
  readonly #hooks: SessionHooks;
  readonly #listening: Promise<void>;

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
    this.#requests = new Requests(client, wire, target, callers, input);
    this.#hooks = hooks;
    this.#listening = atMost(LISTEN_WAIT_MS, listenToLists(client, target, hooks));
  }

  /** `process` is the server's, if it is a stdio one. It is ended if the handshake fails. */
  static async open(target: Target, process: Program | undefined, skipProbe: boolean, hooks: SessionHooks) {
    const { signal } = target;
    const callers = new Callers();
    const wireHooks = {
      ...hooks,
      onGap: () => hooks.onListChanged(LIST_KINDS),
      onOrigin: (request: object, key: unknown) => callers.noteOrigin(request, key),
      onCancelledAnswered: () => callers.forgetAbandoned(),
    };
    const wire: Wire = process
      ? new StdioWire(target, process, wireHooks)
      : new (await import("../http/wire.js")).HttpWire(target, wireHooks);
    const input = new Input(target, callers);
    function prepare(client: Client): void {
      // A named handler would be given only the fields that the SDK knows.
      client.fallbackRequestHandler = (request, { mcpReq }) => input.answerLoose(request, mcpReq.signal);
      client.setNotificationHandler("notifications/elicitation/complete", ({ params }) =>
        input.onVisited(params.elicitationId),
      );
      handleAnnouncements(client, { ...hooks, onLog: logRouter(target, callers, hooks.onLog) });
      acceptRawListings(client);
    }
    const capabilities = target.settings.clientOf?.(target.server.name)?.capabilities ?? OWN_CAPABILITIES;
    try {
      signal.throwIfAborted();
      const client = await untilAborted(
        handshake(wire, { app: target.settings.host.app, capabilities, skipProbe, signal, prepare }),
        signal,
      );
      target.settings.checkServer?.(client.getServerVersion());
      return new Session(client, wire, target, callers, input, hooks);
    } catch (error) {
      const failure = explain(error, target, wire);
      await wire.close();
      // One that refuses the handshake may be missing a variable, as one that exits may.
      const withheld = process && failure instanceof ServerError && describeWithheld(target.resolved);
      throw withheld ? new YardError(failure.code, failure.message, { hint: withheld }) : failure;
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
      joined: this.#wire.joined,
      startedAt,
      startMs: Date.now() - startedAt,
    };
  }

  async list(kind: ListKind, known: readonly object[] | undefined, signal: AbortSignal): Promise<Listing> {
    // A change between the listing and the server's agreement to announce it would go unseen.
    await this.#listening;
    return listAll(kind, this.#client, this.#target, known ?? [], signal).catch((error) => {
      throw explain(error, this.#target, this.#wire);
    });
  }

  request(request: SessionRequest, call: CallOptions): Promise<object> {
    return this.#requests.make(request, call);
  }

  /** One that the server's revision or our offer has no place for is dropped. */
  notify(notification: Notification): void {
    this.#client.notification(notification).catch(() => {});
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
      this.#wire.close(this.#requests.mayHaveWritten),
      this.#wire.kind === "stdio" && this.#client.close(),
    ]);
  }
}
