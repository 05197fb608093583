import { availableParallelism } from "node:os";
import { untilAborted, type YardError } from "@mcpyard/core";
import type { ListKind } from "./catalogue/catalogue.js";
import type { Connection } from "./connection.js";
import { cancelledError } from "./errors.js";
import type { ServerConnection } from "./server-connection.js";
import { atMost, pacer } from "./wait.js";

/** Which servers to list, and how long to wait for them. */
export interface ListOptions {
  /** Only this server. */
  server?: string;
  /** Only the servers whose names pass this test. */
  only?(name: string): boolean;
  /** Asks the servers even if their catalogues are known, and starts the idle ones for that. Default: only for resources. */
  refresh?: boolean;
  /** Gives each server this long from its start, then goes on without it. Default: no limit. */
  waitMs?: number;
  /** Told of each server that could not list. The others are listed all the same. */
  onError?(error: YardError, connection: Connection): void;
}

interface Start {
  since: number;
  /** Resolves when it is this server's turn. */
  admitted?: Promise<void>;
}

const STALE_MS = 24 * 3_600_000;
const SLOW_START_MS = 2_000;

/** Starts the servers whose lists are wanted, some at a time, since hundreds at once would all time out. */
export class Discovery {
  readonly #paced = pacer(Math.max(16, 2 * availableParallelism()), SLOW_START_MS);
  readonly #starts = new WeakMap<ServerConnection, Start>();

  /** Resolves when each has given that list, has failed, or is out of time. A failure shows in its state. */
  async learn(connections: ServerConnection[], kind: ListKind, options: ListOptions): Promise<void> {
    await Promise.all(connections.map((connection) => this.#learn(connection, kind, options)));
  }

  /** Asks them all again, for something that is not in their lists. Resolves as soon as `isDone`. */
  async learnUntil(
    isDone: () => boolean,
    connections: ServerConnection[],
    kind: ListKind,
    signal?: AbortSignal,
  ) {
    const done = new Promise((resolve) => {
      const each = connections.map((one) =>
        this.#learn(one, kind, {}, true).then(() => isDone() && resolve(true)),
      );
      void Promise.all(each).then(resolve);
    });
    await untilAborted(done, signal, cancelledError);
  }

  /** Updates, in the background, the catalogues that are over a day old. */
  revalidateOld(connections: ServerConnection[]): void {
    for (const connection of connections) {
      const { listedAt = Date.now() } = connection.catalogue;
      if (Date.now() - listedAt > STALE_MS) this.#paced(() => connection.revalidate()).catch(() => {});
    }
  }

  async #learn(
    connection: ServerConnection,
    kind: ListKind,
    options: ListOptions,
    isForCall = false,
  ): Promise<void> {
    const { refresh, waitMs = Infinity, onError } = options;
    await connection.restore();
    // Resources come and go with the data, and few servers announce that.
    const isLive = kind.startsWith("resource") && connection.catalogue.capabilities?.resources !== undefined;
    if (connection.isCurrent(kind) && !isForCall && !(refresh ?? isLive)) return;
    if (connection.isBeyondListing && !isForCall && !refresh)
      return onError?.(connection.lastError as YardError, connection);
    const { since, admitted }: Start =
      connection.state === "connected" ? { since: Date.now() } : this.#start(connection, kind);
    const listed: Promise<unknown> =
      admitted?.then(() => connection.connect(kind)) ??
      (refresh ? connection.refresh() : connection.relist(kind));
    await atMost(
      since + waitMs - Date.now(),
      listed.catch((error) => onError?.(error, connection)),
    );
  }

  /** Listings share a start that is under way, and so its time limit. */
  #start(connection: ServerConnection, kind: ListKind): Start {
    const start = this.#starts.get(connection) ?? {
      since: Date.now(),
      admitted: new Promise<void>((admit) => {
        const forget = () => this.#starts.delete(connection);
        this.#paced(() => {
          admit();
          return connection.connect(kind);
        }).then(forget, forget);
      }),
    };
    this.#starts.set(connection, start);
    return start;
  }
}
