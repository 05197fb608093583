import { ProtocolError, ProtocolErrorCode } from "@modelcontextprotocol/server";

/** Some agents read only the first page, so a page is as large as the SDK's stdio clients can safely take. */
const PAGE_BYTES = 8 * 1024 * 1024;

/** A listing's result: the items from `cursor` on that fit in one message. */
export function pageOf<Key extends string, Item>(key: Key, items: readonly Item[], cursor = "0") {
  if (!/^\d{1,9}$/.test(cursor)) throw new ProtocolError(ProtocolErrorCode.InvalidParams, "Invalid cursor");
  const start = Number(cursor);
  let end = start;
  for (let size = 0; end < items.length; end++) {
    size += Buffer.byteLength(JSON.stringify(items[end]));
    if (size > PAGE_BYTES && end > start) break;
  }
  const page = { [key]: items.slice(start, end) } as Record<Key, Item[]>;
  return end < items.length ? { ...page, nextCursor: `${end}` } : page;
}
