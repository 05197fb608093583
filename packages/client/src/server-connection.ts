import { EventEmitter } from "node:events";
import { YardError } from "@mcpyard/core";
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
import type { LostState } from "./calls/lost-state.js";
import { type CallRoute, currentTool, sendCall } from "./calls/sending.js";
import {
  type Catalogue,
  diffTools,
  type ListKind,
  type Lists,
  type ToolChanges,
  timeLeft,
} from "./catalogue/catalogue.js";
import { missingToolError } from "./catalogue/missing-tool.js";
import type { Connection, ConnectionEvents } from "./connection.js";
import { type ConnectionState, Lifecycle } from "./lifecycle.js";
import { type CallOptions, type ConnectionOptions, resolveSettings, type Settings } from "./options.js";
import type { Overseer } from "./oversight/overseer.js";
import { mayPass } from "./retry.js";
import { ServerLists } from "./server-lists.js";
import type { SessionRequest } from "./session/requests.js";
import type { ConnectionDetails } from "./session/session.js";
import { LostBetweenCommands } from "./sharing/lost-between-commands.js";
import type { Sharing } from "./sharing/sharing.js";
import { WatchedResources } from "./watched-resources.js";

/** Joins one server's lifecycle, lists and overseer. What `Connection` does not declare is for the yard alone. */
export class ServerConnection extends EventEmitter<ConnectionEvents> implements Connection {
  readonly name: string;
  readonly server: ApprovedServer;
  readonly #chain: Chain;
  readonly #life: Lifecycle;
  readonly #lists: ServerLists;
  readonly #overseer: Overseer;
  readonly #watched = new WatchedResources();
  readonly #lost: LostState | undefined;
  /** Set if its last start was in a shared process. */
  #sharing: Sharing | undefined;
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
    this.#lost = settings.autoReconnect
      ? undefined
      : new LostBetweenCommands(server.name, () => this.#sharing);
    this.#life = new Lifecycle(server, settings, {
      beforeStart,
      resolve: () => this.#overseer.resolve(),
      prepare: async (resolved) => {
        await this.#lists.selectCache({ identity: resolved.identity, resolve: () => resolved });
        this.#overseer.beforeStart(resolved);
        this.#sharing = this.#overseer.isShared
          ? new (await import("./sharing/sharing.js")).Sharing(server, settings, chain.oversight.policy)
          : undefined;
        return { skipProbe: this.#lists.store.skipProbe, sharing: this.#sharing };
      },
      launch: (resolved, signal) => this.#overseer.launch(resolved, signal),
      onOpened: (session) => {
        this.#lists.onOpened(session);
        this.#watched.moveTo(session);
      },
      onEnded: () => {
        this.#lists.live.abandon();
        this.#watched.moveTo(undefined);
      },
      onStateLost: (cause) => this.#lost?.onLost(cause),
      isAwaited: () => !this.#watched.isEmpty || !this.#lists.live.current.tools,
      isWatched: () => !this.#watched.isEmpty,
      onState: () => this.emit("state"),
      onProbeFatal: () => this.#lists.onProbeFatal(),
      onListChanged: (kinds) => this.#lists.live.refreshSoon(kinds),
      onResourceUpdated: (uri) => this.emit("resourceUpdated", uri),
      onLog: (message) => this.emit("log", message),
      onNotification: (notification) => this.emit("notification", notification),
    });
    this.#lists = new ServerLists(server, settings, this.#life, {
      fill: () => this.#overseer.fill(),
      isShared: () => this.#overseer.isShared,
      shown: () => this.catalogue,
      onToolsListed: () => this.#overseer.onListed(),
      onChanged: (kind) => this.emit("catalogue", kind),
      onError: () => this.emit("state"),
    });
    this.#overseer = chain.oversight.oversee(this, {
      listed: () => this.#lists.live.current,
      tool: (name) => this.#lists.live.tool(name),
      reset: (how) => void this.#life.stop("idle", how),
    });
  }

  get state(): ConnectionState {
    return this.#life.state;
  }

  get error(): YardError | undefined {
    return this.#life.error ?? this.#lists.error;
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

  /** Reads its cached catalogue. `openYard` and listings do this themselves. */
  restore(): Promise<void> {
    return this.#lists.restore();
  }

  connect(kind: ListKind = "tools"): Promise<void> {
    return this.#lists.listed(kind);
  }

  /** Whether that list is known, and has not run out. */
  isCurrent(kind: ListKind): boolean {
    return this.catalogue[kind] !== undefined && timeLeft(this.catalogue, kind) > 0;
  }

  /** Asks for one list now, and starts the server if need be. */
  relist(kind: ListKind): Promise<void> {
    return this.#lists.relist(kind);
  }

  async list<Kind extends ListKind>(kind: Kind): Promise<Lists[Kind]> {
    await this.restore();
    if (!this.isCurrent(kind)) await this.relist(kind);
    return (this.catalogue[kind] ?? []) as Lists[Kind];
  }

  async refresh(): Promise<ToolChanges> {
    const before = this.catalogue.tools;
    await this.#lists.refresh();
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
    if (isWaiting() && (await this.#lists.store.accountHasChanged()) && isWaiting()) await this.reconnect();
  }

  async reconnect(): Promise<void> {
    this.#lost?.clear();
    void this.#life.stop("idle", "was restarted before it answered");
    if (this.#sharing) await this.#sharing.stopProcess();
    await this.connect();
  }

  disconnect(): Promise<void> {
    return this.#life.stop("disconnected", "was disconnected");
  }

  /** Stops it for good. `how` ends the message that its calls fail with. */
  async close(how = "was closed"): Promise<void> {
    this.#overseer.close();
    await Promise.all([this.#life.close(how), this.#lists.store.flush()]);
  }

  tool(name: string): Tool {
    const tool = this.#lists.live.tool(name);
    if (tool) return this.#overseer.admit(tool);
    throw missingToolError(this.name, name, this.catalogue);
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
    return { life: this.#life, live: this.#lists.live, lost: this.#lost, tool: (name) => this.tool(name) };
  }

  #request<Result>(request: SessionRequest, options: CallOptions = {}): Promise<Result> {
    this.#wasCalled = true;
    return this.#life.use((session) => session.request(request, options), options.signal) as Promise<Result>;
  }
}

/** A connection to one server, outside any yard. Only an `ApprovedServer` will do. */
export function createConnection(server: ApprovedServer, options: ConnectionOptions = {}): Connection {
  return new ServerConnection(server, resolveSettings(options), new Chain(options));
}
