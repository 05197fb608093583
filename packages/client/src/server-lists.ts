import type { FilledServer } from "@mcpyard/config";
import { errorCode, errorMessage, YardError } from "@mcpyard/core";
import type { ApprovedServer } from "@mcpyard/trust";
import { type Catalogue, LIST_KINDS, type ListKind } from "./catalogue/catalogue.js";
import { type ListSource, LiveCatalogue } from "./catalogue/live.js";
import { CatalogueStore } from "./catalogue/store.js";
import { quoted } from "./errors.js";
import type { Lifecycle } from "./lifecycle.js";
import type { Settings } from "./options.js";
import type { Session } from "./session/session.js";
import { atMost } from "./wait.js";

/** How long a list that was asked for waits for the others, so that the cache gets them all. */
const OTHER_LISTS_MS = 1_000;

export interface ListHooks {
  fill(): Promise<FilledServer>;
  isShared(): boolean;
  /** What callers may see now. */
  shown(): Catalogue;
  onToolsListed(): void;
  onChanged(kind: ListKind): void;
  /** `error` has changed. */
  onError(): void;
}

/** Keeps one server's lists: from the cache until it runs, and then from the server. */
export class ServerLists {
  readonly live: LiveCatalogue;
  readonly store: CatalogueStore;
  /** Why its last listing of tools failed. */
  error: YardError | undefined;
  readonly #name: string;
  readonly #life: Lifecycle;
  readonly #hooks: ListHooks;
  #restored: Promise<void> | undefined;

  constructor(server: ApprovedServer, settings: Settings, life: Lifecycle, hooks: ListHooks) {
    this.#name = server.name;
    this.#life = life;
    this.#hooks = hooks;
    this.store = new CatalogueStore(server, settings, hooks.isShared);
    const list: ListSource["list"] = async (...args) => {
      this.#assertRunning();
      return life.tend((session) => session.list(...args));
    };
    this.live = new LiveCatalogue(
      { list },
      {
        onListed: (kind, changed) => {
          this.store.saveSoon(this.live.current);
          if (kind === "tools") hooks.onToolsListed();
          if (kind === "tools") this.#setError(undefined);
          if (changed) hooks.onChanged(kind);
        },
        onFailure: (kind, error) => {
          if (kind === "tools" && error instanceof YardError) this.#setError(error);
          else settings.host.logger.debug(`No ${kind}: ${errorMessage(error)}`);
        },
      },
    );
  }

  /** Reads the cache, and again if someone has signed in or out since, so that no listing shows another account's. */
  async restore(): Promise<void> {
    // An entry that cannot be resolved says so when it is started.
    const select = () =>
      this.#hooks
        .fill()
        .then((filled) => this.selectCache(filled))
        .catch(() => {});
    if (this.#restored && (this.store.offerHasChanged() || (await this.store.accountHasChanged()))) {
      this.#life.stopIfUnused();
      if (this.#life.state === "idle") this.#restored = select();
    }
    this.#restored ??= select();
    await this.#restored;
  }

  async selectCache(filled: FilledServer): Promise<void> {
    const [catalogue, before] = [await this.store.select(filled), this.#hooks.shown()];
    if (!catalogue) return;
    this.live.current = catalogue;
    for (const kind of LIST_KINDS) if (catalogue[kind] || before[kind]) this.#hooks.onChanged(kind);
  }

  /** Resolves once the server, which it starts if need be, has given that list. */
  listed(kind: ListKind): Promise<void> {
    return this.#life.use(async (session) => {
      await this.live.listed(kind, session);
      await atMost(OTHER_LISTS_MS, this.live.settled());
    });
  }

  /** Asks for one list now, and starts the server if need be. */
  relist(kind: ListKind): Promise<void> {
    if (!this.#life.session) return this.listed(kind);
    return this.#life.use((session) => this.live.recheck(kind, session));
  }

  /** Asks the running server for every list. Only a failure to list its tools is thrown. */
  async refresh(): Promise<void> {
    this.#assertRunning();
    await this.#life.use(async () => {
      const [tools, ...others] = LIST_KINDS.map((kind) => this.live.refresh(kind));
      const rest = Promise.allSettled(others);
      await tools;
      await atMost(OTHER_LISTS_MS, rest);
    });
  }

  onOpened(session: Session): void {
    this.error = undefined;
    this.store.skipProbe = session.ignoredProbe || (this.store.skipProbe && !session.isModern);
    const { instructions, capabilities } = session;
    this.live.current = { ...this.live.current, instructions, capabilities };
    this.live.begin(session);
  }

  onProbeFatal(): void {
    this.store.skipProbe = true;
    this.store.saveSoon(this.live.current);
  }

  #setError(error: YardError | undefined): void {
    if (error?.message === this.error?.message || errorCode(error) === "NOT_CONNECTED") return;
    this.error = error;
    this.#hooks.onError();
  }

  #assertRunning(): void {
    const { session, state } = this.#life;
    if (!session) throw new YardError("NOT_CONNECTED", `${quoted(this.#name)} is not connected (${state})`);
  }
}
