import type { ConfigOptions } from "@mcpyard/config";
import { errorMessage, FileStamps, type Host, YardError } from "@mcpyard/core";
import { type ApprovedServer, loadServers, requireApproved, type ServerList } from "@mcpyard/trust";
import { quoted } from "./errors.js";
import { postRequest, type ReconnectRequest, reconnectStore } from "./reconnects.js";
import { Backoff } from "./retry.js";
import type { ServerConnection } from "./server-connection.js";

type RosterOptions = ConfigOptions & Host & { watch?: boolean };

export interface RosterHooks {
  isWanted(server: ApprovedServer): boolean;
  /** `beforeStart` must be awaited before each start of the server. */
  create(server: ApprovedServer, beforeStart: () => unknown): ServerConnection;
  onReloaded(change: { added: ServerConnection[]; removed: ServerConnection[] }): void;
}

/** Keeps one connection for each approved server as the files change, and touches only what did change. */
export class Roster {
  servers!: ServerList;
  connections = new Map<string, ServerConnection>();
  readonly #options: RosterOptions;
  readonly #hooks: RosterHooks;
  readonly #closing = new Map<string, Promise<unknown>>();
  /** Each config file's last text that could be read, which stays in use while the file is broken. */
  readonly #lastGood = new Map<string, string>();
  readonly #retry = new Backoff();
  #seenRequests: Set<string> | undefined;
  #stamps!: FileStamps;
  #isClosed = false;

  constructor(options: RosterOptions, hooks: RosterHooks) {
    this.#options = options;
    this.#hooks = hooks;
  }

  /** In the order of the config. */
  all(only?: (name: string) => boolean): ServerConnection[] {
    return [...this.connections.values()].filter(({ name }) => only?.(name) ?? true);
  }

  /** Throws why there is no connection of that name. */
  require(name: string): ServerConnection {
    const connection = this.connections.get(name);
    if (connection) return connection;
    requireApproved(this.servers, name);
    throw new YardError("SERVER_LEFT_OUT", `${quoted(name)} is not one of the servers in use here`);
  }

  async reloadOnceSettled(): Promise<void> {
    if (await this.#stamps.haveChangedAndSettled()) this.reload();
  }

  reload(): void {
    if (this.#isClosed) return;
    const readAt = Date.now();
    this.servers = loadServers({ ...this.#options, lastGood: this.#lastGood });
    const requests = this.#newRequests();
    const { files, stateFiles, approved } = this.servers;
    const paths = [...files.map((file) => file.path), ...stateFiles, reconnectStore(this.#options).path];
    this.#stamps = new FileStamps(paths, readAt);

    // A reading can fail for a reason that leaves no trace on the file, such as a lack of descriptors.
    if (this.servers.problems.length === 0) this.#retry.succeeded();
    else if (this.#options.watch) this.#retry.later(() => this.#reloadAtRest());

    const wanted = new Map(approved.filter(this.#hooks.isWanted).map((server) => [server.name, server]));
    const previous = this.connections;
    const removed = [...previous.values()].filter(({ name, server }) => !runsAlike(server, wanted.get(name)));
    for (const connection of removed) {
      previous.delete(connection.name);
      this.#retire(connection, "was stopped: its entry has changed, or may no longer run");
    }
    const current = [...wanted].map(([name, server]) => previous.get(name) ?? this.#create(server));
    this.connections = new Map(current.map((connection) => [connection.name, connection]));
    this.#hooks.onReloaded({ added: current.filter(({ name }) => !previous.has(name)), removed });
    for (const request of requests) this.#obey(request);
  }

  /** Asks the yards of other processes to reconnect a server. */
  askOthersToReconnect(name: string): Promise<void> {
    const id = crypto.randomUUID();
    this.#seenRequests?.add(id);
    return postRequest({ id, project: this.servers.project.key, name }, this.#options);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.#retry.cancel();
    for (const connection of this.connections.values()) this.#retire(connection, "was closed");
    await Promise.all(this.#closing.values());
  }

  async #reloadAtRest(): Promise<void> {
    await this.#stamps.atRest();
    this.reload();
  }

  #create(server: ApprovedServer): ServerConnection {
    const predecessor = this.#closing.get(server.name);
    return this.#hooks.create(server, async () => {
      // The last process may hold a port or a lock, and the approval may have been withdrawn meanwhile.
      await predecessor;
      if (this.#stamps.haveChanged()) await this.#reloadAtRest();
    });
  }

  #retire(connection: ServerConnection, how: string): void {
    const { name } = connection;
    const closing: Promise<unknown> = Promise.all([this.#closing.get(name), connection.close(how)]).then(
      () => this.#closing.get(name) === closing && this.#closing.delete(name),
    );
    this.#closing.set(name, closing);
  }

  #newRequests(): ReconnectRequest[] {
    let requests: ReconnectRequest[] = [];
    try {
      requests = reconnectStore(this.#options).read().requests;
    } catch (error) {
      this.#options.logger.debug(errorMessage(error));
    }
    // Those from before the first reading were meant for others.
    const seen = this.#seenRequests ?? new Set(requests.map(({ id }) => id));
    this.#seenRequests = seen;
    return requests.filter(({ id }) => !seen.has(id) && seen.add(id));
  }

  #obey({ project, name }: ReconnectRequest): void {
    const connection = this.connections.get(name);
    if (project !== this.servers.project.key) return;
    // A failure shows in its state.
    connection?.reconnect().catch(() => {});
  }
}

function runsAlike(a: ApprovedServer, b: ApprovedServer | undefined): boolean {
  return (
    a.scope === b?.scope &&
    a.folder === b.folder &&
    a.projectRoot === b.projectRoot &&
    a.digest() === b.digest()
  );
}
