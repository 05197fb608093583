import { sha256 } from "@mcpyard/core";
import { ProtocolError, ProtocolErrorCode } from "@modelcontextprotocol/server";

/** Some agents read only the first page, so a page is as large as the SDK's stdio clients can safely take. */
const PAGE_BYTES = 8 * 1024 * 1024;

interface Listed {
  name: string;
  uri?: string;
  uriTemplate?: string;
}

/** A cursor names the last item that was given, and not a position, which a change before it would move. */
const cursorOf = ({ name, uri, uriTemplate }: Listed) => sha256(uri ?? uriTemplate ?? name).slice(0, 24);

/** A listing's result: the items after `cursor` that fit in one message. */
export function pageOf<Key extends string, Item extends Listed>(
  key: Key,
  items: readonly Item[],
  cursor: string | undefined,
  ttlMs: number,
) {
  const start = cursor ? items.findIndex((item) => cursorOf(item) === cursor) + 1 : 0;
  if (cursor && start === 0) throw new ProtocolError(ProtocolErrorCode.InvalidParams, "Invalid cursor");
  let end = start;
  for (let size = 0; end < items.length; end++) {
    size += Buffer.byteLength(JSON.stringify(items[end]));
    if (size > PAGE_BYTES && end > start) break;
  }
  const page = { [key]: items.slice(start, end), ttlMs } as Record<Key, Item[]>;
  return end < items.length ? { ...page, nextCursor: cursorOf(items[end - 1] as Item) } : page;
}
