import { EventEmitter } from "node:events";
import type { Host } from "@mcpyard/core";
import { assertNamedConfigsRead, assertSourcesValid, type ServerList } from "@mcpyard/trust";
import type { CallToolResult, GetPromptResult, Tool } from "@modelcontextprotocol/client";
import type { Step } from "./calls/call.js";
import { Chain } from "./calls/chain.js";
import { LIST_KINDS, type ListKind, type ToolNote } from "./catalogue/catalogue.js";
import type { YardPrompt, YardResource, YardResourceTemplate, YardTool } from "./catalogue/directory.js";
import type { Connection } from "./connection.js";
import type { ListOptions } from "./discovery.js";
import { Listings } from "./listings.js";
import { type CallOptions, resolveSettings } from "./options.js";
import type { Oversight } from "./oversight/oversight.js";
import { AGENT_TOOLS } from "./oversight/oversight.js";
import { Roster } from "./roster.js";
import { ServerConnection } from "./server-connection.js";
import type { YardEvents, YardOptions } from "./yard-options.js";

const WATCH_INTERVAL_MS = 200;

/** Every approved server, and their tools as one catalogue. */
export class Yard extends EventEmitter<YardEvents> {
  /** The options that it was opened with, for the functions of `@mcpyard/trust` and `@mcpyard/config`. */
  readonly options: YardOptions & Host;
  readonly #chain: Chain;
  readonly #roster: Roster;
  readonly #listings: Listings;
  readonly #timer: NodeJS.Timeout | undefined;

  private constructor(options: YardOptions) {
    super();
    const { only } = options;
    const settings = resolveSettings({ keepTrying: options.watch, ...options });
    this.options = { ...options, ...settings.host };
    this.#chain = new Chain(options);
    this.#roster = new Roster(this.options, {
      isWanted: typeof only === "function" ? only : ({ name }) => only?.includes(name) ?? true,
      create: (server, beforeStart) =>
        this.#adopt(new ServerConnection(server, settings, this.#chain, beforeStart)),
      onReloaded: (change) => this.#onReloaded(change),
    });
    this.#listings = new Listings(this.#roster, this.oversight, options);
    this.#roster.reload();
    try {
      assertNamedConfigsRead(this.servers);
      assertSourcesValid(this.servers, options.sources);
    } catch (error) {
      // A watching roster would go on trying to read.
      void this.#roster.close();
      throw error;
    }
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
    return this.#roster.all();
  }

  /** The connection of that name, if there is one. */
  findConnection(name: string): Connection | undefined {
    return this.#roster.connections.get(name);
  }

  /** Throws `SERVER_UNKNOWN`, `SERVER_PENDING` and the like, with what to do about it. */
  connection(name: string): Connection {
    return this.#roster.require(name);
  }

  /** Every tool. Servers with no cached catalogue are started; one that fails is left out, with its `error`. */
  listTools(options: ListOptions = {}): Promise<YardTool[]> {
    return this.#listings.named("tools", options);
  }

  /** Every prompt, as `listTools` gives every tool. */
  listPrompts(options: ListOptions = {}): Promise<YardPrompt[]> {
    return this.#listings.named("prompts", options);
  }

  /** Every resource, read live from the servers that have any. */
  listResources(options: ListOptions = {}): Promise<YardResource[]> {
    return this.#listings.resources("resources", options);
  }

  /** Every resource template, read live from the servers that have any. */
  listResourceTemplates(options: ListOptions = {}): Promise<YardResourceTemplate[]> {
    return this.#listings.resources("resourceTemplates", options);
  }

  /** The tool of that name in the catalogue as it stands. */
  findTool(name: string): YardTool | undefined {
    return this.#listings.findTool(name);
  }

  /** The prompt of that name, once the servers that may have it have listed. Throws `PROMPT_UNKNOWN`. */
  resolvePrompt(name: string, options?: CallOptions): Promise<YardPrompt> {
    return this.#listings.resolve("prompts", name, options?.signal);
  }

  /** Calls a tool by the name that `listTools` gives it. */
  async callTool(
    name: string,
    args?: Record<string, unknown>,
    options?: CallOptions,
  ): Promise<CallToolResult> {
    const { server, tool } =
      this.findTool(name) ?? (await this.#listings.findUnlisted(name, options?.signal));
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
      server: AGENT_TOOLS,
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
    return this.#listings.toolNotes(server);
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
    this.#listings.revalidateOld(only);
  }

  /** Stops every server. Resolves when their processes are gone. */
  close(): Promise<void> {
    clearInterval(this.#timer);
    return this.#roster.close();
  }

  /** Takes up the cached catalogues that fit each server's present sign-in and client. It starts nothing. */
  async restore(): Promise<void> {
    await Promise.all(this.#roster.all().map((connection) => connection.restore()));
  }

  #look(): void {
    this.oversight.refresh();
    void this.#roster.reloadOnceSettled();
    for (const connection of this.#roster.all()) {
      if (connection.state === "needs-auth") connection.resumeIfSignedIn().catch(() => {});
    }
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
    this.#listings.invalidate(kind);
    this.emit("catalogue", connection, kind);
  }
}

/**
 * Reads the config, applies the trust gate and loads the cached catalogues. It starts no server.
 * Rejects with `CONFIG_INVALID` if a file of `mcpConfig` is broken, and with `SERVER_INVALID` for a
 * mistake in `sources`.
 */
export function openYard(options: YardOptions = {}): Promise<Yard> {
  return Yard.open(options);
}
