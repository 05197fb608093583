import type { FilledServer, ResolvedServer } from "@mcpyard/config";
import type { Host } from "@mcpyard/core";
import type { ApprovedServer } from "@mcpyard/trust";
import type { Settings } from "../options.js";
import { OWN_CAPABILITIES, offerKey, ownListsWillDo } from "../relayed-client.js";
import { CatalogueFile } from "./cache.js";
import type { Catalogue } from "./catalogue.js";

/** Lists of several kinds arrive together, and are written together. */
const SAVE_DELAY_MS = 50;

interface Identity {
  /** Only a remote server has an account. */
  remote: ResolvedServer | undefined;
  account: string | undefined;
}

/** Keeps one connection's catalogue in the file of whoever it connects as. */
export class CatalogueStore {
  skipProbe = false;
  readonly #server: ApprovedServer;
  readonly #settings: Settings;
  readonly #isShared: () => boolean;
  #identity: Identity | undefined;
  #offered: string | undefined;
  #file: CatalogueFile | undefined;
  #unsaved: { write(): Promise<unknown>; timer: NodeJS.Timeout } | undefined;
  #saving: Promise<unknown> = Promise.resolve();

  constructor(server: ApprovedServer, settings: Settings, isShared: () => boolean) {
    this.#isShared = isShared;
    this.#server = server;
    this.#settings = settings;
  }

  /**
   * Finds the file for the present identity. If that is another than before, it resolves to the catalogue
   * which must replace the one in use: the cached one, or an empty one.
   */
  async select(known: FilledServer): Promise<Catalogue | undefined> {
    const { cache = true, host } = this.#settings;
    const remote = this.#server.definition.type === "stdio" ? undefined : known.resolve();
    const account = await accountOf(this.#server, remote, host);
    this.#identity = { remote, account };
    const client = this.#settings.clientOf?.(this.#server.name);
    const offer = this.#offer();
    this.#offered = offer;
    // Only running a helper would tell whom it signs in, and its tokens differ each time.
    if (!cache || (remote && remote.definition.type !== "stdio" && remote.definition.headersHelper))
      return undefined;
    const key = { name: this.#server.name, identity: known.identity(), account, offer };
    const file = new CatalogueFile(key, host);
    if (file.path === this.#file?.path) return undefined;
    void this.flush();
    this.#file = file;
    const ownLists = () => new CatalogueFile({ ...key, offer: offerKey(OWN_CAPABILITIES) }, host).read();
    const cached =
      file.read() ?? (client && !this.#isShared() && ownListsWillDo(client) ? ownLists() : undefined);
    this.skipProbe = cached?.skipProbe ?? false;
    return cached?.catalogue ?? { notes: [] };
  }

  /** Whether someone has signed in or out since `select`. */
  async accountHasChanged(since = this.#identity): Promise<boolean> {
    return (
      since !== undefined &&
      (await accountOf(this.#server, since.remote, this.#settings.host)) !== since.account
    );
  }

  /** Whether a relay's client has come since `select`, with other capabilities. */
  offerHasChanged(): boolean {
    return this.#offered !== undefined && this.#offered !== this.#offer();
  }

  saveSoon(catalogue: Catalogue): void {
    const [file, identity, skipProbe] = [this.#file, this.#identity, this.skipProbe];
    if (!file) return;
    const write = async () =>
      (await this.accountHasChanged(identity)) || file.write({ catalogue, skipProbe });
    this.#unsaved = { write, timer: this.#unsaved?.timer ?? setTimeout(() => this.flush(), SAVE_DELAY_MS) };
  }

  /** Resolves once all that was given to `saveSoon` is on disk. */
  flush(): Promise<unknown> {
    clearTimeout(this.#unsaved?.timer);
    this.#saving = this.#saving.then(this.#unsaved?.write);
    this.#unsaved = undefined;
    return this.#saving;
  }

  /** A shared process is offered all that any caller may have, and a server may then list more. */
  #offer(): string {
    if (this.#isShared()) return "shared";
    return offerKey(this.#settings.clientOf?.(this.#server.name)?.capabilities ?? OWN_CAPABILITIES);
  }
}

async function accountOf(
  server: ApprovedServer,
  remote: ResolvedServer | undefined,
  host: Host,
): Promise<string | undefined> {
  if (!remote) return undefined;
  return (await import("../auth/connecting.js")).signedInIdentity(remote, host, server);
}
