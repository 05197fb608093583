import { counted, isRecord, stringifyExact, YardError } from "@mcpyard/core";
import { type Client, ProtocolError, ProtocolErrorCode, specTypeSchemas } from "@modelcontextprotocol/client";
import * as z from "zod/mini";
import type { Listing, ListKind } from "../catalogue/catalogue.js";
import { quoted, tooLargeError } from "../errors.js";
import { withoutNulls } from "./nulls.js";
import type { Target } from "./target.js";
import { faultIn } from "./validate.js";
import { isTooDeep, vetTools } from "./vet.js";

const MAX_PAGES = 1_000;

const KINDS = {
  tools: { method: "tools/list", capability: "tools", key: "name", schema: specTypeSchemas.Tool },
  prompts: { method: "prompts/list", capability: "prompts", key: "name", schema: specTypeSchemas.Prompt },
  resources: {
    method: "resources/list",
    capability: "resources",
    key: "uri",
    schema: specTypeSchemas.Resource,
  },
  resourceTemplates: {
    method: "resources/templates/list",
    capability: "resources",
    key: "uriTemplate",
    schema: specTypeSchemas.ResourceTemplate,
  },
} as const;

const pageSchema = z.looseObject({ nextCursor: z.nullish(z.string()) });

/** Makes listings reach us unchecked. The SDK would refuse a whole list for one bad item. */
export function acceptRawListings(client: Client): void {
  for (const { method } of Object.values(KINDS)) client.acceptResultType(method, "complete");
}

/** One whole list, from the server and never from a cache, without its repeated and unusable items. */
export async function listAll(
  kind: ListKind,
  client: Client,
  target: Target,
  known: readonly object[],
  signal: AbortSignal,
): Promise<Listing> {
  const { capability, key, schema } = KINDS[kind];
  const isOffered = client.getServerCapabilities()?.[capability];
  const { raw, ttlMs }: Pages = isOffered ? await readPages(kind, client, target, signal) : { raw: [] };
  const unique = new Map<unknown, Item>();
  for (const item of raw.filter(isRecord)) {
    if (unique.has(item[key])) continue;
    const tidied = withoutNulls(item);
    unique.set(item[key], tidied === item || faultIn(item, schema) ? tidied : item);
  }
  const unchanged = keepUnchanged(unique, known as Item[], key);
  if (kind === "tools")
    return { ...(await vetTools([...unique.values()], client, target.server.definition, unchanged)), ttlMs };
  const items = [...unique.values()].filter(
    (item) => unchanged.has(item) || (!isTooDeep(item) && !faultIn(item, schema)),
  );
  if (items.length < unique.size) {
    const invalid = counted(unique.size - items.length, "invalid item");
    target.settings.host.logger.warn(`${quoted(target.server.name)}: left ${invalid} out of its ${kind}`);
  }
  return { items, notes: [], ttlMs };
}

type Item = Record<string, unknown>;

/** Puts back the known items that have not changed, and returns those. They need no second check. */
function keepUnchanged(listed: Map<unknown, Item>, known: readonly Item[], key: string): Set<Item> {
  const unchanged = known.filter((old) => {
    const item = listed.get(old[key]);
    return item !== undefined && !isTooDeep(item) && stringifyExact(item) === stringifyExact(old);
  });
  for (const old of unchanged) listed.set(old[key], old);
  return new Set(unchanged);
}

interface Pages {
  raw: unknown[];
  /** The shortest that any page gave. */
  ttlMs?: number | undefined;
}

async function readPages(
  kind: ListKind,
  client: Client,
  { server, settings }: Target,
  signal: AbortSignal,
): Promise<Pages> {
  const { method } = KINDS[kind];
  const deadline = Date.now() + settings.startTimeoutMs;
  const pages: unknown[][] = [];
  const seen = new Set<string>();
  let size = 0;
  let ttlMs: number | undefined;
  for (let cursor: string | undefined; pages.length < MAX_PAGES; ) {
    const request = { method, params: cursor === undefined ? {} : { cursor } };
    const page = await client
      .request(request, pageSchema, { signal, timeout: Math.max(deadline - Date.now(), 1) })
      .catch((error): Record<string, unknown> => {
        // Many servers declare resources and have no templates, or the reverse.
        const isUnknown = error instanceof ProtocolError && error.code === ProtocolErrorCode.MethodNotFound;
        if (isUnknown && kind !== "tools" && pages.length === 0) return { [kind]: [] };
        throw error;
      });
    // Go servers write an empty list as null.
    const items = page[kind] === null ? [] : page[kind];
    if (!Array.isArray(items))
      throw new YardError("INVALID_ANSWER", `${quoted(server.name)} answered ${method} without a list`);
    pages.push(items);
    if (typeof page.ttlMs === "number") ttlMs = Math.max(Math.min(page.ttlMs, ttlMs ?? Infinity), 0);
    if (typeof page.nextCursor !== "string" || seen.has(page.nextCursor)) return { raw: pages.flat(), ttlMs };
    size += JSON.stringify(items).length;
    if (size > settings.maxMessageBytes) throw tooLargeError(server.name, settings.maxMessageBytes);
    cursor = page.nextCursor;
    seen.add(cursor);
  }
  const message = `${quoted(server.name)} answers ${method} with more than the limit of ${MAX_PAGES} pages`;
  throw new YardError("LIMIT_EXCEEDED", message);
}
