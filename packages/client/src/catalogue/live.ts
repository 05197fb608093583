import type { Tool } from "@modelcontextprotocol/client";
import { type Catalogue, LIST_KINDS, type Listing, type ListKind } from "./catalogue.js";

/** Where lists come from: the current session. */
export interface ListSource {
  /** `known` tools have been checked before. */
  list(kind: ListKind, known: Catalogue["tools"]): Promise<Listing>;
}

export interface LiveHooks {
  /** The server has answered, and `changed` tells whether the answer differs from what was known. */
  onListed(kind: ListKind, changed: boolean): void;
  onFailure(kind: ListKind, error: unknown): void;
}

/** A server that announces changes without pause is asked less and less often, down to this. */
const MAX_DELAY_MS = 1_000;
const MAX_RUNNING = 4;

interface Progress {
  issued: number;
  published: number;
  running: number;
  timer?: NodeJS.Timeout;
  delayMs: number;
  announcedAt: number;
}

/** One server's lists. A failure keeps what was known, and an old answer never replaces a newer one. */
export class LiveCatalogue {
  #current: Catalogue = { notes: [] };
  #toolsByName: Map<string, Tool> | undefined;
  readonly #hooks: LiveHooks;
  readonly #progress = Object.fromEntries(
    LIST_KINDS.map((kind) => [kind, { issued: 0, published: 0, running: 0, delayMs: 0, announcedAt: 0 }]),
  ) as Record<ListKind, Progress>;

  constructor(hooks: LiveHooks) {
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

  /** Asks for one list, and has published it, or a newer one, when it resolves. */
  async refresh(kind: ListKind, source: ListSource): Promise<void> {
    const progress = this.#progress[kind];
    const ticket = ++progress.issued;
    let listing: Listing;
    progress.running++;
    try {
      listing = await source.list(kind, this.#current.tools);
    } catch (error) {
      if (ticket > progress.published) this.#hooks.onFailure(kind, error);
      throw error;
    } finally {
      progress.running--;
    }
    if (ticket <= progress.published) return;
    progress.published = ticket;
    const changed = JSON.stringify(listing.items) !== JSON.stringify(this.#current[kind]);
    this.current = {
      ...this.#current,
      ...(changed && { [kind]: listing.items }),
      ...(kind === "tools" && { notes: listing.notes, listedAt: Date.now() }),
    };
    this.#hooks.onListed(kind, changed);
  }

  /** The server says that a list has changed. A burst of these makes one request. */
  refreshSoon(kind: ListKind, source: ListSource): void {
    const progress = this.#progress[kind];
    if (progress.timer) return;
    const isRestless = Date.now() - progress.announcedAt < progress.delayMs + MAX_DELAY_MS / 2;
    progress.delayMs = isRestless ? Math.min(progress.delayMs * 2, MAX_DELAY_MS) : 5;
    progress.announcedAt = Date.now();
    progress.timer = setTimeout(() => {
      progress.timer = undefined;
      if (progress.running >= MAX_RUNNING) this.refreshSoon(kind, source);
      else this.refresh(kind, source).catch(() => {});
    }, progress.delayMs).unref();
  }

  /** The session has ended, so whatever it has yet to answer is out of date. */
  abandon(): void {
    for (const progress of Object.values(this.#progress)) {
      progress.published = progress.issued;
      clearTimeout(progress.timer);
      progress.timer = undefined;
    }
  }
}
