import { availableParallelism } from "node:os";
import type { ListKind } from "./catalogue/catalogue.js";
import type { Connection } from "./connection.js";
import { atMost, pacer, unlessAborted } from "./wait.js";

export interface ListOptions {
  /** Only this server. */
  server?: string;
  /** Asks the servers even if their catalogues are known, and starts the idle ones for that. */
  refresh?: boolean;
  /** Gives each server this long from its start, then goes on without it. Default: no limit. */
  waitMs?: number;
}

const STALE_MS = 24 * 3_600_000;
const SLOW_START_MS = 2_000;

/** Starts the servers whose lists are wanted, some at a time, since hundreds at once would all time out. */
export class Discovery {
  readonly #paced = pacer(Math.max(16, 2 * availableParallelism()), SLOW_START_MS);
  readonly #starts = new WeakMap<Connection, { since: number; done: Promise<void> }>();

  /** Resolves when each has given that list, has failed, or is out of time. A failure shows in its state. */
  async learn(connections: Connection[], kind: ListKind, options: ListOptions): Promise<void> {
    await Promise.all(connections.map((connection) => this.#learn(connection, kind, options)));
  }

  /** Like `learn`, but resolves as soon as `isDone`. */
  async learnUntil(isDone: () => boolean, connections: Connection[], kind: ListKind, signal?: AbortSignal) {
    const done = new Promise((resolve) => {
      const each = connections.map((one) => this.#learn(one, kind, {}).then(() => isDone() && resolve(true)));
      void Promise.all(each).then(resolve);
    });
    await unlessAborted(done, signal);
  }

  /** Updates, in the background, the catalogues that are over a day old. */
  revalidateOld(connections: Connection[]): void {
    for (const connection of connections) {
      const { listedAt = Date.now() } = connection.catalogue;
      if (Date.now() - listedAt > STALE_MS) this.#paced(() => connection.revalidate()).catch(() => {});
    }
  }

  async #learn(connection: Connection, kind: ListKind, { refresh, waitMs = Infinity }: ListOptions) {
    await connection.restore();
    if (connection.catalogue[kind] && !refresh) return;
    if (refresh && connection.state === "connected") return atMost(waitMs, connection.refresh());
    let start = this.#starts.get(connection);
    if (!start || connection.state === "idle" || connection.state === "needs-auth") {
      const isWanted = () => refresh || !connection.catalogue[kind];
      start = {
        since: Date.now(),
        done: this.#paced(async () => void (isWanted() && (await connection.connect(kind)))),
      };
      this.#starts.set(connection, start);
    }
    const listed = start.done.then(() => connection.list(kind));
    await atMost(start.since + waitMs - Date.now(), listed);
  }
}
