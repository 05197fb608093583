import { readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { secretValues } from "@mcpyard/config";
import {
  errorCode,
  errorMessage,
  type Host,
  onFirstUse,
  readTextFile,
  stateFile,
  withLock,
  yardPaths,
} from "@mcpyard/core";
import * as z from "zod/mini";

// Each install has an id of its own, a folder `<id>` and a record `<id>.json`, which an upgrade keeps.
// Writing the config is the one step that puts it in use. Around that step, `<id>.unsettled` marks the installs that may be
// left unused, so one sweep serves a failure, an upgrade, a removal and a killed process alike.

const ID = String.raw`[\w-]+-[\da-f]{12}`;

const recordSchema = onFirstUse(() =>
  z.looseObject({
    /** The manifest's name and version. */
    bundle: z.string(),
    bundleVersion: z.string(),
    /** The variables that the manifest set, to tell them from those that the user added. */
    envNames: z.array(z.string()),
    /** What the user chose. For a sensitive setting, only how many values the credential store holds. */
    settings: z.array(z.looseObject({ key: z.string(), values: z.union([z.array(z.string()), z.int()]) })),
    /** Part of the ids of these settings' secrets, so that an upgrade overwrites none that is in use. */
    generation: z.optional(z.string()),
    /** The ids of secrets that may be left unused. */
    looseSecrets: z.optional(z.array(z.string())),
    /** The paths that the archive supplied, each with a mark of its content. */
    supplied: z.optional(z.custom<[path: string, mark: string][]>(isListOfPairs)),
    /** Set while files are replaced, when `supplied` may be out of date. */
    isChanging: z.optional(z.boolean()),
  }),
);

/** In place, since a schema would copy each of up to 200,000 pairs. */
function isListOfPairs(list: unknown): boolean {
  const isPair = (item: unknown) =>
    Array.isArray(item) && item.length === 2 && item.every((part) => typeof part === "string");
  return Array.isArray(list) && list.every(isPair);
}

/** What is kept about an installed bundle. */
export type InstallRecord = z.infer<ReturnType<typeof recordSchema>>;

/** The id of one value of the setting at `index` in an install's record. */
export function secretId(
  install: string,
  generation: string | undefined,
  index: number,
  position: number,
): string {
  return `mcpb/${install}/${generation ? `${generation}.` : ""}${index}.${position}`;
}

/** The ids of the secrets that a record's settings have. */
export function secretIdsOf(install: string, { settings, generation }: InstallRecord): string[] {
  return settings.flatMap(({ values }, index) =>
    Array.from({ length: typeof values === "number" ? values : 0 }, (_, position) =>
      secretId(install, generation, index, position),
    ),
  );
}

/** The installed bundles, in the data folder. */
export class BundleStore {
  readonly #root: string;

  constructor(readonly host: Host) {
    this.#root = join(yardPaths(host).dataDir, "bundles");
  }

  folder(id: string): string {
    return join(this.#root, id);
  }

  record(id: string) {
    const empty = (): InstallRecord => ({ bundle: "", bundleVersion: "", envNames: [], settings: [] });
    return stateFile(`${this.folder(id)}.json`, { version: 1, schema: recordSchema(), empty });
  }

  /** The installs that an entry uses. They come from our own folder's listing, never from a path in the entry. */
  usedBy(entry: unknown): string[] {
    const ids = this.#ids("json");
    const text = (ids.length > 0 && JSON.stringify(entry)) || "";
    return ids.filter((id) => text.includes(id));
  }

  /**
   * Runs `work` under the store's lock. Afterwards, each of `ids` that the user config does not
   * mention is deleted, with its secrets. Resolves to the folders that were deleted.
   */
  change(ids: readonly string[], work?: (scratch: string) => Promise<void>): Promise<string[]> {
    const run = async (scratch: string) => {
      await this.#settle();
      try {
        for (const id of ids) writeFileSync(`${this.folder(id)}.unsettled`, yardPaths(this.host).configFile);
        await work?.(scratch);
      } catch (error) {
        await this.#settle();
        throw error;
      }
      return this.#settle();
    };
    return withLock(join(this.#root, "store"), run, { timeoutMs: 10 * 60_000 });
  }

  async #settle(): Promise<string[]> {
    const deleted: string[] = [];
    for (const id of this.#ids("unsettled")) {
      const mark = `${this.folder(id)}.unsettled`;
      try {
        const configFile = readTextFile(mark) || yardPaths(this.host).configFile;
        const config = readTextFile(configFile) ?? "";
        if (config.includes(id)) await this.#deleteLooseSecrets(id, config);
        else deleted.push(await this.#delete(id));
        rmSync(mark);
      } catch (error) {
        this.host.logger.warn(
          `${this.folder(id)} is left for the next install to delete: ${errorMessage(error)}`,
        );
      }
    }
    return deleted;
  }

  async #delete(id: string): Promise<string> {
    const folder = this.folder(id);
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    const record = this.record(id).read();
    await this.#deleteSecrets([...secretIdsOf(id, record), ...(record.looseSecrets ?? [])]);
    rmSync(`${folder}.json`, { force: true });
    return folder;
  }

  async #deleteLooseSecrets(id: string, config: string): Promise<void> {
    const record = this.record(id).read();
    const current = secretIdsOf(id, record);
    const loose = record.looseSecrets?.filter((secret) => !current.includes(secret)) ?? [];
    const isUsed = (secret: string) => config.includes(`${secret}}`);
    await this.#deleteSecrets(loose.filter((secret) => !isUsed(secret)));
    if (record.looseSecrets?.length)
      await this.record(id).update((state) => Object.assign(state, { looseSecrets: loose.filter(isUsed) }));
  }

  async #deleteSecrets(ids: readonly string[]): Promise<void> {
    for (const id of new Set(ids)) await secretValues(this.host).delete(id);
  }

  #ids(extension: string): string[] {
    const pattern = new RegExp(`^(${ID})\\.${extension}$`);
    try {
      return readdirSync(this.#root).flatMap((name) => pattern.exec(name)?.[1] ?? []);
    } catch (error) {
      if (errorCode(error) === "ENOENT" || errorCode(error) === "ENOTDIR") return [];
      throw error;
    }
  }
}
