import { EventEmitter } from "node:events";
import type { ConfigOptions } from "@mcpyard/config";
import type { Host } from "@mcpyard/core";
import { YardError } from "@mcpyard/core";
import { Namer, type NamingOptions } from "@mcpyard/core/names";
import {
  type ApprovedServer,
  assertNamedConfigsRead,
  requireApproved,
  type ServerList,
} from "@mcpyard/trust";
import type { CallToolResult, GetPromptResult, Notification, Tool } from "@modelcontextprotocol/client";
import type { Step } from "./calls/call.js";
import { Chain } from "./calls/chain.js";
import { LIST_KINDS, type ListKind, type ToolNote } from "./catalogue/catalogue.js";
import {
  Directory,
  type YardPrompt,
  type YardResource,
  type YardResourceTemplate,
  type YardTool,
} from "./catalogue/directory.js";
import type { Connection } from "./connection.js";
import { Discovery, type ListOptions } from "./discovery.js";
import { quoted } from "./errors.js";
import type { LogMessage } from "./options.js";
import { type CallOptions, type ConnectionOptions, resolveSettings, type Settings } from "./options.js";
import type { Oversight } from "./oversight/oversight.js";
import { Roster } from "./roster.js";
import { ServerConnection } from "./server-connection.js";

const WATCH_INTERVAL_MS = 200;

export interface YardOptions extends ConfigOptions, ConnectionOptions, NamingOptions {
  /** Follows the config, the trust files and sign-ins, and obeys `requestReconnect`. Default: false. */
  watch?: boolean;
  /** The servers to take, by name or by a test. Default: every approved one. */
  only?: readonly string[] | ((server: ApprovedServer) => boolean);
}

export interface YardEvents {
  /** The connection's `state` or `error` has changed. */
  state: [connection: Connection];
  /** That list has changed, or has come or gone with its server. */
  catalogue: [connection: Connection, kind: ListKind];
  /** The files were read again, so `servers` is new. */
  config: [change: { added: readonly Connection[]; removed: readonly Connection[] }];
  resourceUpdated: [connection: Connection, uri: string];
  log: [connection: Connection, message: LogMessage];
  notification: [connection: Connection, notification: Notification];
}

/** Every approved server, and their tools as one catalogue. */
export class Yard extends EventEmitter<YardEvents> {
  /** The options that it was opened with, for the functions of `@mcpyard/trust` and `@mcpyard/config`. */
  readonly options: YardOptions & Host;
  readonly #chain: Chain;
  readonly #settings: Settings;
  readonly #namer: Namer;
  readonly #roster: Roster;
  readonly #discovery = new Discovery();
  readonly #tools: Directory<"tools">;
  readonly #prompts: Directory<"prompts">;
  readonly #timer: NodeJS.Timeout | undefined;

  private constructor(options: YardOptions) {
    super();
    const { only } = options;
    this.#settings = resolveSettings({ keepTrying: options.watch, ...options });
    this.options = { ...options, ...this.#settings.host };
    this.#namer = new Namer(options);
    this.#chain = new Chain(options);
    this.#tools = new Directory("tools", this.#namer, () => this.connections());
    this.#prompts = new Directory("prompts", this.#namer, () => this.connections());
    this.#roster = new Roster(
      { ...options, ...this.#settings.host },
      {
        isWanted: typeof only === "function" ? only : ({ name }) => only?.includes(name) ?? true,
        create: (server, beforeStart) =>
          this.#adopt(new ServerConnection(server, this.#settings, this.#chain, beforeStart)),
        onReloaded: (change) => this.#onReloaded(change),
      },
    );
    this.#roster.reload();
    assertNamedConfigsRead(this.servers);
    if (options.watch) this.#timer = setInterval(() => this.#look(), WATCH_INTERVAL_MS).unref();
  }

  /** Use `openYard`. */
  static async open(options: YardOptions): Promise<Yard> {
    const yard = new Yard(options);
    await yard.restore();
    return yard;
  }

  /** Adds a step to every tool call, from whichever face. Steps run in the order that they were added. */
  use(step: Step): this {
    this.#chain.use(step);
    return this;
  }

  /** The rules in force, and what they make of each tool. */
  get oversight(): Oversight {
    return this.#chain.oversight;
  }

  /** Every configured entry with the trust gate's verdict, as of the last reading. */
  get servers(): ServerList {
    return this.#roster.servers;
  }

  /** One for each approved server, in the order of the config. */
  connections(): Connection[] {
    return this.#all();
  }

  /** The connection of that name, if there is one. */
  findConnection(name: string): Connection | undefined {
    return this.#roster.connections.get(name);
  }

  /** Throws `SERVER_UNKNOWN`, `SERVER_PENDING` and the like, with what to do about it. */
  connection(name: string): Connection {
    return this.#require(name);
  }

  #require(name: string): ServerConnection {
    const connection = this.#roster.connections.get(name);
    if (connection) return connection;
    requireApproved(this.servers, name);
    throw new YardError("SERVER_LEFT_OUT", `${quoted(name)} is not one of the servers in use here`);
  }

  /** Every tool. Servers with no cached catalogue are started; one that fails is left out, with its `error`. */
  async listTools(options: ListOptions = {}): Promise<YardTool[]> {
    await this.#discover("tools", options);
    return ofServer(this.#tools.all(), options);
  }

  async listPrompts(options: ListOptions = {}): Promise<YardPrompt[]> {
    await this.#discover("prompts", options);
    return ofServer(this.#prompts.all(), options);
  }

  async listResources(options: ListOptions = {}): Promise<YardResource[]> {
    const connections = await this.#discover("resources", options);
    return connections.flatMap(({ name, catalogue }) => withServer(catalogue.resources, name));
  }

  async listResourceTemplates(options: ListOptions = {}): Promise<YardResourceTemplate[]> {
    const connections = await this.#discover("resourceTemplates", options);
    return connections.flatMap(({ name, catalogue }) => withServer(catalogue.resourceTemplates, name));
  }

  /** The tool of that name in the catalogue as it stands. */
  findTool(name: string): YardTool | undefined {
    return this.#tools.find(name);
  }

  /** The prompt of that name, once the servers that may have it have listed. Throws `PROMPT_UNKNOWN`. */
  async resolvePrompt(name: string, options?: CallOptions): Promise<YardPrompt> {
    return this.#prompts.find(name) ?? this.#await(this.#prompts, name, options);
  }

  /** Calls a tool by the name that `listTools` gives it. */
  async callTool(
    name: string,
    args?: Record<string, unknown>,
    options?: CallOptions,
  ): Promise<CallToolResult> {
    const { server, tool } = this.#tools.find(name) ?? (await this.#findUnlisted(name, options));
    return this.connection(server).callTool(tool, args, options);
  }

  /** Sends a call of a tool that this process answers itself, such as `McpConfig`, through the same steps. */
  callAgentTool(
    listing: Tool,
    args: Record<string, unknown>,
    options: CallOptions,
    send: (args: Record<string, unknown>) => Promise<CallToolResult>,
  ): Promise<CallToolResult> {
    const destination = {
      server: "yard",
      tool: listing.name,
      isAgentTool: true,
      steps: this.oversight.agentToolSteps,
      listing: async () => listing,
      send,
    };
    return this.#chain.run(destination, args, options);
  }

  /** Fills in a prompt by the name that `listPrompts` gives it. */
  async getPrompt(
    name: string,
    args?: Record<string, string>,
    options?: CallOptions,
  ): Promise<GetPromptResult> {
    const { server, prompt } = await this.resolvePrompt(name, options);
    return this.connection(server).getPrompt(prompt, args, options);
  }

  /** The tools of a server that are hidden, excluded, repaired or renamed, and why. */
  toolNotes(server: string): ToolNote[] {
    const renamed = ofServer(this.#tools.all(), { server }).flatMap(({ name, tool }): ToolNote[] => {
      const obstacle = this.#namer.obstacle([server, tool]);
      return obstacle
        ? [{ tool, action: "renamed", reason: `it is offered as ${name}, because ${obstacle}` }]
        : [];
    });
    const connection = this.connection(server);
    return [...(this.oversight.of(connection)?.listed ?? connection.catalogue).notes, ...renamed];
  }

  /** Reads the files again, and stops the servers whose entries have changed or may no longer run. */
  async reload(): Promise<void> {
    this.oversight.refresh({ atOnce: true });
    this.#roster.reload();
    await this.restore();
  }

  /** Restarts a server. With `everywhere`, so do this project's watching yards, such as a running gateway. */
  async reconnect(name: string, { everywhere = false } = {}): Promise<void> {
    const connection = this.connection(name);
    if (everywhere) await this.#roster.askOthersToReconnect(name);
    await connection.reconnect();
  }

  /** Lists again, in the background, the idle servers whose cached catalogues are over a day old. */
  revalidateOldCatalogues(only?: (name: string) => boolean): void {
    this.#discovery.revalidateOld(this.#all(only));
  }

  /** Stops every server. Resolves when their processes are gone. */
  close(): Promise<void> {
    clearInterval(this.#timer);
    return this.#roster.close();
  }

  #all(only?: (name: string) => boolean): ServerConnection[] {
    return [...this.#roster.connections.values()].filter(({ name }) => only?.(name) ?? true);
  }

  /** Takes up the cached catalogues that fit each server's present sign-in and client. It starts nothing. */
  async restore(): Promise<void> {
    await Promise.all(this.#all().map((connection) => connection.restore()));
  }

  #look(): void {
    this.oversight.refresh();
    void this.#roster.reloadOnceSettled();
    for (const connection of this.#all()) {
      if (connection.state === "needs-auth") connection.resumeIfSignedIn().catch(() => {});
    }
  }

  async #discover(kind: ListKind, options: ListOptions): Promise<Connection[]> {
    this.oversight.refresh();
    const chosen = () =>
      options.server === undefined ? this.#all(options.only) : [this.#require(options.server)];
    await this.#discovery.learn(chosen(), kind, options);
    return chosen();
  }

  /** The call of a tool that the policy withholds must still reach the chain, which refuses and logs it. */
  async #findUnlisted(name: string, options?: CallOptions): Promise<{ server: string; tool: string }> {
    const withheld = () => this.oversight.findWithheld(name, (...pair) => this.#namer.name(pair));
    try {
      return withheld() ?? (await this.#await(this.#tools, name, options));
    } catch (error) {
      return withheld() ?? Promise.reject(error);
    }
  }

  /** A name that is not known yet may belong to a server that has not listed. */
  async #await<Kind extends "tools" | "prompts">(
    directory: Directory<Kind>,
    name: string,
    options?: CallOptions,
  ) {
    const isKnown = () => directory.find(name) !== undefined;
    const candidates = this.#all().filter((connection) => this.#namer.mayBeOf(connection.name, name));
    await this.#discovery.learnUntil(isKnown, candidates, directory.kind, options?.signal);
    const unlisted = candidates.find(({ catalogue, lastError }) => lastError && !catalogue[directory.kind]);
    if (unlisted && !isKnown()) throw unlisted.lastError;
    return directory.require(name);
  }

  #adopt(connection: ServerConnection): ServerConnection {
    return connection
      .on("state", () => this.emit("state", connection))
      .on("catalogue", (kind) => this.#onCatalogue(connection, kind))
      .on("resourceUpdated", (uri) => this.emit("resourceUpdated", connection, uri))
      .on("notification", (notification) => this.emit("notification", connection, notification))
      .on("log", (message) => this.emit("log", connection, message));
  }

  #onReloaded(change: { added: ServerConnection[]; removed: ServerConnection[] }): void {
    for (const connection of change.removed) {
      for (const kind of LIST_KINDS) if (connection.catalogue[kind]) this.#onCatalogue(connection, kind);
    }
    for (const connection of change.added) void connection.restore();
    this.emit("config", change);
  }

  #onCatalogue(connection: Connection, kind: ListKind): void {
    if (kind === "tools") this.#tools.invalidate();
    if (kind === "prompts") this.#prompts.invalidate();
    this.emit("catalogue", connection, kind);
  }
}

/**
 * Reads the config, applies the trust gate and loads the cached catalogues. It starts no server.
 * Rejects with `CONFIG_INVALID` if a file of `mcpConfig` is broken.
 */
export function openYard(options: YardOptions = {}): Promise<Yard> {
  return Yard.open(options);
}

function ofServer<Item extends { server: string }>(items: Item[], { server, only }: ListOptions): Item[] {
  return server === undefined
    ? items.filter((item) => only?.(item.server) ?? true)
    : items.filter((item) => item.server === server);
}

function withServer<Item>(items: readonly Item[] = [], server: string): (Item & { server: string })[] {
  return items.map((item) => ({ ...item, server }));
}
