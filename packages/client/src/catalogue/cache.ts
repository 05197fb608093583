import { readdirSync, rmSync, statSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import {
  errorMessage,
  type Host,
  isRecord,
  parseExact,
  quietly,
  readTextFile,
  replaceFile,
  sha256,
  stringifyExact,
  yardPaths,
} from "@mcpyard/core";
import * as z from "zod/mini";
import type { Catalogue } from "./catalogue.js";

const FORMAT = 2;
const KEEP_MS = 30 * 24 * 3_600_000;

/** Checked in place, since a schema would copy each of thousands of items. */
const listOf = (isSound: (item: Record<string, unknown>) => boolean) =>
  z.optional(
    z.custom(
      (list) => Array.isArray(list) && list.every((item) => typeof item?.name === "string" && isSound(item)),
    ),
  );
const fileSchema = z.object({
  version: z.literal(FORMAT),
  tools: listOf(
    ({ description = "", inputSchema }) => typeof description === "string" && isRecord(inputSchema),
  ),
  prompts: listOf(() => true),
  resources: listOf(({ uri }) => typeof uri === "string"),
  resourceTemplates: listOf(({ uriTemplate }) => typeof uriTemplate === "string"),
  notes: z.array(z.object({ tool: z.string(), action: z.string(), reason: z.string() })),
  instructions: z.optional(z.string()),
  capabilities: z.optional(z.object({})),
  expiresAt: z.optional(z.record(z.string(), z.number())),
});

export interface Cached {
  readonly catalogue: Catalogue;
  /** The server exits or falls silent when asked for its protocol revisions, so it is not asked again. */
  readonly skipProbe: boolean;
}

/** One server's catalogue on disk, as one identity sees it. A failure here only costs a listing. */
export class CatalogueFile {
  readonly path: string;
  readonly #host: Host;

  /** `account` is whoever is signed in to the server, and `offer` the capabilities that it is offered. */
  constructor(
    {
      name,
      identity,
      account,
      offer,
    }: { name: string; identity: string; account: string | undefined; offer: string },
    host: Host,
  ) {
    const key = [name, identity, account, offer];
    this.path = join(folderOf(host), `${sha256(JSON.stringify(key))}.json`);
    this.#host = host;
  }

  read(): Cached | undefined {
    try {
      const text = readTextFile(this.path);
      const json = text && (parseExact(text) as Catalogue & { version: number; skipProbe?: boolean });
      if (!json || !fileSchema.safeParse(json).success) return undefined;
      const { version: _, skipProbe, ...catalogue } = json;
      return { catalogue: { ...catalogue, listedAt: statSync(this.path).mtimeMs }, skipProbe: !!skipProbe };
    } catch (error) {
      this.#host.logger.debug(`Ignoring ${this.path}: ${errorMessage(error)}`);
      return undefined;
    }
  }

  async write({ catalogue: { listedAt = Date.now(), ...catalogue }, skipProbe }: Cached): Promise<void> {
    try {
      const text = stringifyExact({ version: FORMAT, skipProbe, ...catalogue });
      const before = quietly(() => readTextFile(this.path));
      if (text !== before) await replaceFile(this.path, text);
      utimesSync(this.path, new Date(), new Date(listedAt));
      if (before === undefined) removeOldFiles(dirname(this.path));
    } catch (error) {
      this.#host.logger.debug(`Not cached: ${errorMessage(error)}`);
    }
  }
}

const folders = new WeakMap<Host, string>();

/** Every server of a yard asks. */
function folderOf(host: Host): string {
  if (!folders.has(host)) folders.set(host, join(yardPaths(host).cacheDir, "catalogues"));
  return folders.get(host) as string;
}

const tidied = new Set<string>();

/** Every edit of an entry leaves a file behind. */
function removeOldFiles(folder: string): void {
  if (tidied.has(folder)) return;
  tidied.add(folder);
  for (const name of readdirSync(folder)) {
    const path = join(folder, name);
    const stats = statSync(path, { throwIfNoEntry: false });
    if (stats?.isFile() && Date.now() - stats.mtimeMs > KEEP_MS) rmSync(path, { force: true });
  }
}
