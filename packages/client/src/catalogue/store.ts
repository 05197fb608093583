import { type ResolvedServer, resolveServer } from "@mcpyard/config";
import type { ApprovedServer } from "@mcpyard/trust";
import type { Settings } from "../options.js";
import { type Cached, CatalogueFile } from "./cache.js";
import type { Catalogue } from "./catalogue.js";

/** Lists of several kinds arrive together, and are written together. */
const SAVE_DELAY_MS = 50;

/** Keeps one connection's catalogue in the file of whoever it connects as. */
export class CatalogueStore {
  skipProbe = false;
  readonly #server: ApprovedServer;
  readonly #settings: Settings;
  #file: CatalogueFile | undefined;
  #unsaved: { catalogue: Catalogue; timer: NodeJS.Timeout } | undefined;
  #saving: Promise<unknown> = Promise.resolve();

  constructor(server: ApprovedServer, settings: Settings) {
    this.#server = server;
    this.#settings = settings;
  }

  /**
   * Finds the file for the present identity. If that is another than before, it resolves to the catalogue
   * which must replace the one in use: the cached one, or an empty one.
   */
  async select(resolved?: ResolvedServer): Promise<Catalogue | undefined> {
    const { cache = true, host } = this.#settings;
    const { definition } = this.#server;
    // Only running a helper would tell whom it signs in, and its tokens differ each time.
    if (!cache || (definition.type !== "stdio" && definition.headersHelper)) return undefined;
    const known = resolved ?? (await resolveServer(this.#server, host));
    const file = new CatalogueFile(this.#server, known, undefined, host);
    if (file.path === this.#file?.path) return undefined;
    void this.flush();
    this.#file = file;
    const cached: Cached | undefined = file.read();
    this.skipProbe = cached?.skipProbe ?? false;
    return cached?.catalogue ?? { notes: [] };
  }

  saveSoon(catalogue: Catalogue): void {
    if (!this.#file) return;
    this.#unsaved = {
      catalogue,
      timer: this.#unsaved?.timer ?? setTimeout(() => this.flush(), SAVE_DELAY_MS),
    };
  }

  /** Resolves once all that was given to `saveSoon` is on disk. */
  flush(): Promise<unknown> {
    const [file, unsaved] = [this.#file, this.#unsaved];
    this.#unsaved = undefined;
    clearTimeout(unsaved?.timer);
    const cached = unsaved && { catalogue: unsaved.catalogue, skipProbe: this.skipProbe };
    if (cached) this.#saving = this.#saving.then(() => file?.write(cached));
    return this.#saving;
  }
}
