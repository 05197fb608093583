import { EventEmitter } from "node:events";
import type { ResolvedServer } from "@mcpyard/config";
import { didYouMean, errorCode, errorMessage, YardError } from "@mcpyard/core";
import { type ApprovedServer, assertApproved } from "@mcpyard/trust";
import type {
  CallToolResult,
  CompleteRequest,
  CompleteResult,
  GetPromptResult,
  Notification,
  ReadResourceResult,
  Tool,
} from "@modelcontextprotocol/client";
import { Chain, type Destination } from "./calls/chain.js";
import { LostState } from "./calls/lost-state.js";
import { type CallRoute, currentTool, sendCall } from "./calls/sending.js";
import {
  type Catalogue,
  diffTools,
  LIST_KINDS,
  type ListKind,
  type Lists,
  type ToolChanges,
  timeLeft,
} from "./catalogue/catalogue.js";
import { type ListSource, LiveCatalogue } from "./catalogue/live.js";
import { CatalogueStore } from "./catalogue/store.js";
import type { Connection, ConnectionEvents } from "./connection.js";
import { quoted } from "./errors.js";
import { type ConnectionState, Lifecycle } from "./lifecycle.js";
import { type CallOptions, type ConnectionOptions, resolveSettings, type Settings } from "./options.js";
import type { Overseer } from "./oversight/overseer.js";
import { mayPass } from "./retry.js";
import type { SessionRequest } from "./session/requests.js";
import type { ConnectionDetails, Session } from "./session/session.js";
import { atMost } from "./wait.js";
import { WatchedResources } from "./watched-resources.js";

/** How long a list that was asked for waits for the others, so that the cache gets them all. */
const OTHER_LISTS_MS = 1_000;

/** Joins one server's lifecycle, catalogue and cache. What `Connection` does not declare is for the yard alone. */
export class ServerConnection extends EventEmitter<ConnectionEvents> implements Connection {
  readonly name: string;
  readonly server: ApprovedServer;
  readonly #chain: Chain;
  readonly #life: Lifecycle;
  readonly #live: LiveCatalogue;
  readonly #overseer: Overseer;
  readonly #store: CatalogueStore;
  readonly #watched = new WatchedResources();
  readonly #lost: LostState | undefined;
  #listError: YardError | undefined;
  #restored: Promise<void> | undefined;
  #wasCalled = false;

  constructor(
    server: ApprovedServer,
    settings: Settings,
    chain: Chain,
    beforeStart: () => unknown = () => {},
  ) {
    super();
    assertApproved(server);
    this.name = server.name;
    this.server = server;
    this.#chain = chain;
    this.#store = new CatalogueStore(server, settings);

    this.#lost = settings.autoReconnect ? undefined : new LostState(server.name);

    const list: ListSource["list"] = async (...args) => {
      if (!this.#life.session) throw this.#notConnected();
      return this.#life.tend((session) => session.list(...args));
    };
    this.#live = new LiveCatalogue(
      { list },
      {
        onListed: (kind, changed) => {
          this.#store.saveSoon(this.#live.current);
          if (kind === "tools") this.#overseer.onListed();
          if (kind === "tools") this.#setListError(undefined);
          if (changed) this.emit("catalogue", kind);
        },
        onFailure: (kind, error) => {
          if (kind === "tools" && error instanceof YardError) this.#setListError(error);
          else settings.host.logger.debug(`No ${kind}: ${errorMessage(error)}`);
        },
      },
    );
    this.#life = new Lifecycle(server, settings, {
      beforeStart,
      resolve: () => this.#overseer.resolve(),
      prepare: async (resolved) => {
        await this.#selectCache(resolved);
        this.#overseer.beforeStart(resolved);
        return this.#store;
      },
      launch: (resolved, signal) => this.#overseer.launch(resolved, signal),
      onOpened: (session) => this.#onOpened(session),
      onEnded: () => {
        this.#live.abandon();
        this.#watched.moveTo(undefined);
      },
      onStateLost: (cause) => this.#lost?.onLost(cause),
      isAwaited: () => !this.#watched.isEmpty || !this.#live.current.tools,
      isWatched: () => !this.#watched.isEmpty,
      onState: () => this.emit("state"),
      onProbeFatal: () => {
        this.#store.skipProbe = true;
        this.#store.saveSoon(this.#live.current);
      },
      onListChanged: (kinds) => this.#live.refreshSoon(kinds),
      onResourceUpdated: (uri) => this.emit("resourceUpdated", uri),
      onLog: (message) => this.emit("log", message),
      onNotification: (notification) => this.emit("notification", notification),
    });
    this.#overseer = chain.oversight.oversee(this, {
      listed: () => this.#live.current,
      tool: (name) => this.#live.tool(name),
      reset: (how) => void this.#life.stop("idle", how),
    });
  }

  get state(): ConnectionState {
    return this.#life.state;
  }

  get error(): YardError | undefined {
    return this.#life.error ?? this.#listError;
  }

  get lastError(): YardError | undefined {
    return this.#life.retryingAfter ?? this.error;
  }

  /** Whether a listing would gain nothing by starting it: that is being done anyway, or needs a person. */
  get isBeyondListing(): boolean {
    return this.#life.retryingAfter !== undefined || (this.state === "failed" && !mayPass(this.error));
  }

  get details(): ConnectionDetails | undefined {
    return this.#life.details;
  }

  get catalogue(): Catalogue {
    return this.#overseer.catalogue;
  }

  stderr(): string {
    return this.#life.output?.stderr() ?? "";
  }

  lastWords(): string[] {
    return this.#life.output?.lastWords() ?? [];
  }

  strayLines(): string[] {
    return this.#life.output?.strayLines() ?? [];
  }

  /**
   * Reads its cached catalogue, and again if someone has signed in or out since, so that no listing shows
   * another account's. `openYard` and listings do this themselves.
   */
  async restore(): Promise<void> {
    // An entry that cannot be resolved says so when it is started.
    const select = () =>
      this.#overseer
        .resolve()
        .then((resolved) => this.#selectCache(resolved))
        .catch(() => {});
    if (this.#restored && (this.#store.offerHasChanged() || (await this.#store.accountHasChanged()))) {
      this.#life.stopIfUnused();
      if (this.state === "idle") this.#restored = select();
    }
    this.#restored ??= select();
    await this.#restored;
  }

  connect(kind: ListKind = "tools"): Promise<void> {
    return this.#life.use(async (session) => {
      await this.#live.listed(kind, session);
      await atMost(OTHER_LISTS_MS, this.#live.settled());
    });
  }

  /** Whether that list is known, and has not run out. */
  isCurrent(kind: ListKind): boolean {
    return this.catalogue[kind] !== undefined && timeLeft(this.catalogue, kind) > 0;
  }

  /** Asks for one list now, and starts the server if need be. */
  relist(kind: ListKind): Promise<void> {
    if (!this.#life.session) return this.connect(kind);
    return this.#life.use((session) => this.#live.recheck(kind, session));
  }

  async list<Kind extends ListKind>(kind: Kind): Promise<Lists[Kind]> {
    await this.restore();
    if (!this.isCurrent(kind)) await this.relist(kind);
    return (this.catalogue[kind] ?? []) as Lists[Kind];
  }

  async refresh(): Promise<ToolChanges> {
    if (!this.#life.session) throw this.#notConnected();
    const before = this.catalogue.tools;
    await this.#life.use(async () => {
      const [tools, ...others] = LIST_KINDS.map((kind) => this.#live.refresh(kind));
      const rest = Promise.allSettled(others);
      await tools;
      await atMost(OTHER_LISTS_MS, rest);
    });
    return diffTools(before, this.catalogue.tools);
  }

  /** Brings the cached catalogue of an idle server up to date, and leaves it idle unless it is called. */
  async revalidate(): Promise<void> {
    if (this.state !== "idle") return;
    this.#wasCalled = false;
    await this.connect();
    if (!this.#wasCalled) this.#life.stopIfUnused();
  }

  /** Reconnects it if it is `needs-auth` and someone has signed in since. */
  async resumeIfSignedIn(): Promise<void> {
    const isWaiting = () => this.state === "needs-auth";
    if (isWaiting() && (await this.#store.accountHasChanged()) && isWaiting()) await this.reconnect();
  }

  async reconnect(): Promise<void> {
    this.#lost?.clear();
    void this.#life.stop("idle", "was restarted before it answered");
    await this.connect();
  }

  disconnect(): Promise<void> {
    return this.#life.stop("disconnected", "was disconnected");
  }

  /** Stops it for good. `how` ends the message that its calls fail with. */
  async close(how = "was closed"): Promise<void> {
    this.#overseer.close();
    await Promise.all([this.#life.close(how), this.#store.flush()]);
  }

  tool(name: string): Tool {
    const tool = this.#live.tool(name);
    if (tool) return this.#overseer.admit(tool);
    const { tools = [], notes } = this.catalogue;
    const note = notes.findLast((candidate) => candidate.tool === name);
    if (note)
      throw new YardError(
        "TOOL_UNAVAILABLE",
        `${quoted(name)} of ${quoted(this.name)} is not offered: ${note.reason}`,
      );
    const names = tools.map((known) => known.name);
    const hint = didYouMean(name.slice(0, 200), names);
    throw new YardError("TOOL_UNKNOWN", `${quoted(this.name)} has no tool named ${quoted(name)}`, {
      hint,
      remedy: hint ? undefined : { action: "tools", server: this.name },
    });
  }

  callTool(
    name: string,
    args: Record<string, unknown> = {},
    options: CallOptions = {},
  ): Promise<CallToolResult> {
    const destination: Destination = {
      server: this.name,
      tool: name,
      isAgentTool: false,
      steps: this.#overseer.steps,
      listing: () => currentTool(this.#routeForCall(), name, options),
      send: (sent) => sendCall(this.#routeForCall(), { name, arguments: sent }, options),
    };
    return this.#chain.run(destination, args, options);
  }

  getPrompt(name: string, args?: Record<string, string>, options?: CallOptions): Promise<GetPromptResult> {
    return this.#request({ method: "prompts/get", params: { name, arguments: args } }, options);
  }

  readResource(uri: string, options?: CallOptions): Promise<ReadResourceResult> {
    return this.#request({ method: "resources/read", params: { uri } }, options);
  }

  complete(params: CompleteRequest["params"], options?: CallOptions): Promise<CompleteResult> {
    return this.#request({ method: "completion/complete", params }, options);
  }

  async request(
    method: string,
    params: Record<string, unknown> = {},
    options?: CallOptions,
  ): Promise<Record<string, unknown>> {
    if (/^\W*tools\//i.test(method))
      throw new YardError("OPTION_INVALID", "Tools are listed and called by their own methods");
    return this.#request({ method, params }, options);
  }

  notify(notification: Notification): void {
    this.#life.session?.notify(notification);
  }

  watchResource(uri: string): () => void {
    this.#wasCalled = true;
    this.connect().catch(() => {});
    return this.#watched.add(uri);
  }

  #routeForCall(): CallRoute {
    this.#wasCalled = true;
    return { life: this.#life, live: this.#live, lost: this.#lost, tool: (name) => this.tool(name) };
  }

  #request<Result>(request: SessionRequest, options: CallOptions = {}): Promise<Result> {
    this.#wasCalled = true;
    return this.#life.use((session) => session.request(request, options), options.signal) as Promise<Result>;
  }

  #onOpened(session: Session): void {
    this.#listError = undefined;
    this.#store.skipProbe = session.ignoredProbe || (this.#store.skipProbe && !session.isModern);
    const { instructions, capabilities } = session;
    this.#live.current = { ...this.#live.current, instructions, capabilities };
    this.#live.begin(session);
    this.#watched.moveTo(session);
  }

  async #selectCache(resolved: ResolvedServer): Promise<void> {
    const [catalogue, before] = [await this.#store.select(resolved), this.catalogue];
    if (!catalogue) return;
    this.#live.current = catalogue;
    for (const kind of LIST_KINDS) if (catalogue[kind] || before[kind]) this.emit("catalogue", kind);
  }

  #setListError(error: YardError | undefined): void {
    if (error?.message === this.#listError?.message || errorCode(error) === "NOT_CONNECTED") return;
    this.#listError = error;
    this.emit("state");
  }

  #notConnected(): YardError {
    return new YardError("NOT_CONNECTED", `${quoted(this.name)} is not connected (${this.state})`);
  }
}

/** A connection to one server, outside any yard. Only an `ApprovedServer` will do. */
export function createConnection(server: ApprovedServer, options: ConnectionOptions = {}): Connection {
  return new ServerConnection(server, resolveSettings(options), new Chain(options));
}
