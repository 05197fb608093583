import { stringifyExact } from "@mcpyard/core";
import type { Tool } from "@modelcontextprotocol/client";
import { Backoff, despiteStalls, mayPass } from "../retry.js";
import { type Catalogue, LIST_KINDS, type Listing, type ListKind } from "./catalogue.js";

/** Where lists come from: the current session. */
export interface ListSource {
  /** `known` items have been checked before. */
  list(kind: ListKind, known: Catalogue[ListKind], signal: AbortSignal): Promise<Listing>;
}

export interface LiveHooks {
  /** The server has answered, and `changed` tells whether the answer differs from what was known. */
  onListed(kind: ListKind, changed: boolean): void;
  onFailure(kind: ListKind, error: unknown): void;
}

/** A server that announces changes without pause is asked less and less often, down to this. */
const MAX_DELAY_MS = 1_000;
const MAX_RUNNING = 4;
/** Many servers say that they announce changes and have no stream to do it on, so all are asked this often. */
const RELIST_MS = 3_600_000;

class Progress {
  issued = 0;
  published = 0;
  running = 0;
  timer: NodeJS.Timeout | undefined;
  delayMs = 0;
  announcedAt = 0;
  /** Resolves once this session has given the list. Unset when it has failed to. */
  listed: Promise<void> | undefined;
  /** The newest listing, while it runs. */
  latest: Promise<void> | undefined;
  readonly retry = new Backoff();
}

/** One server's lists. A failure keeps what was known, and an old answer never replaces a newer one. */
export class LiveCatalogue {
  #current: Catalogue = { notes: [] };
  #toolsByName: Map<string, Tool> | undefined;
  #hourly: NodeJS.Timeout | undefined;
  readonly #source: ListSource;
  readonly #hooks: LiveHooks;
  readonly #progress = Object.fromEntries(LIST_KINDS.map((kind) => [kind, new Progress()])) as Record<
    ListKind,
    Progress
  >;

  constructor(source: ListSource, hooks: LiveHooks) {
    this.#source = source;
    this.#hooks = hooks;
  }

  get current(): Catalogue {
    return this.#current;
  }

  set current(catalogue: Catalogue) {
    if (catalogue.tools !== this.#current.tools) this.#toolsByName = undefined;
    this.#current = catalogue;
  }

  tool(name: string): Tool | undefined {
    this.#toolsByName ??= new Map(this.#current.tools?.map((tool) => [tool.name, tool]));
    return this.#toolsByName.get(name);
  }

  /** Asks a new session for every list, and goes on doing so hourly. */
  begin(session: ListSource): void {
    // Straight to the session: a server that forgets each one at once must not be asked for ever more.
    for (const kind of LIST_KINDS) this.listed(kind, session).catch(() => {});
    this.#hourly = setInterval(() => this.refreshSoon(LIST_KINDS), RELIST_MS).unref();
  }

  /** Resolves once the session has given that list. If it has failed to, it is asked again. */
  listed(kind: ListKind, session: ListSource): Promise<void> {
    const progress = this.#progress[kind];
    progress.listed ??= this.refresh(kind, session);
    return progress.listed;
  }

  /** Resolves when the session's first answers are all in, or have failed. */
  settled(): Promise<unknown> {
    return Promise.allSettled(LIST_KINDS.map((kind) => this.#progress[kind].listed));
  }

  /** Like `refresh`, but a listing that is under way will do. */
  recheck(kind: ListKind, source = this.#source): Promise<void> {
    return this.#progress[kind].latest ?? this.refresh(kind, source);
  }

  /** Asks for one list, and has published it, or a newer one, when it resolves. */
  refresh(kind: ListKind, source = this.#source): Promise<void> {
    const progress = this.#progress[kind];
    progress.running++;
    const asking: Promise<void> = this.#ask(kind, source).finally(() => {
      progress.running--;
      if (progress.latest === asking) progress.latest = undefined;
      if (progress.listed === asking) progress.listed = undefined;
    });
    progress.latest = asking;
    return asking;
  }

  /** The server says that these lists have changed. A burst of these makes one request. */
  refreshSoon(kinds: readonly ListKind[]): void {
    for (const kind of kinds) {
      const progress = this.#progress[kind];
      if (progress.timer) continue;
      const isRestless = Date.now() - progress.announcedAt < progress.delayMs + MAX_DELAY_MS / 2;
      progress.delayMs = isRestless ? Math.min(progress.delayMs * 2, MAX_DELAY_MS) : 5;
      progress.announcedAt = Date.now();
      progress.timer = setTimeout(() => {
        progress.timer = undefined;
        if (progress.running >= MAX_RUNNING) this.refreshSoon([kind]);
        else this.refresh(kind).catch(() => {});
      }, progress.delayMs).unref();
    }
  }

  /** The session has ended, so whatever it has yet to answer is out of date. */
  abandon(): void {
    clearInterval(this.#hourly);
    for (const progress of Object.values(this.#progress)) {
      progress.published = progress.issued;
      progress.retry.cancel();
      clearTimeout(progress.timer);
      progress.timer = progress.listed = progress.latest = undefined;
    }
  }

  async #ask(kind: ListKind, source: ListSource): Promise<void> {
    const progress = this.#progress[kind];
    const [ticket, askedAt] = [++progress.issued, Date.now()];
    let listing: Listing;
    try {
      listing = await despiteStalls((signal) => source.list(kind, this.#current[kind], signal));
    } catch (error) {
      if (ticket > progress.published) {
        if (mayPass(error)) progress.retry.later(() => this.refreshSoon([kind]));
        this.#hooks.onFailure(kind, error);
      }
      throw error;
    }
    if (ticket <= progress.published) return;
    progress.published = ticket;
    progress.listed = Promise.resolve();
    // An older answer does not make up for a newer listing that has failed.
    if (ticket === progress.issued) progress.retry.succeeded();
    const { items, notes, ttlMs } = listing;
    const before: readonly unknown[] | undefined = this.#current[kind];
    const differs = (item: unknown, at: number) =>
      item !== before?.[at] && stringifyExact(item) !== stringifyExact(before?.[at]);
    const changed = items.length !== before?.length || items.some(differs);
    this.current = {
      ...this.#current,
      ...(changed && { [kind]: items }),
      ...(kind === "tools" && { notes, listedAt: Date.now() }),
      // Nought stays nought, so that the cache is not written again at each listing.
      expiresAt: { ...this.#current.expiresAt, [kind]: ttlMs && askedAt + ttlMs },
    };
    this.#hooks.onListed(kind, changed);
  }
}
