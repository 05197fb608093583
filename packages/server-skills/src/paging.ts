import { ProtocolError, ProtocolErrorCode } from "@modelcontextprotocol/server";

export interface Page<T> {
  items: T[];
  nextCursor?: string;
}

const PREFIX = "after:";

/**
 * A page of a map whose keys are in order. The cursor is the last key given, so it survives edits and works
 * on any replica. An item takes up `weight` of the page's `size`.
 */
export function pageOf<T>(
  map: ReadonlyMap<string, T>,
  cursor: string | undefined,
  size: number,
  weight: (item: T) => number = () => 1,
): Page<T> {
  const decoded = cursor ? Buffer.from(cursor, "base64url").toString() : PREFIX;
  if (!decoded.startsWith(PREFIX)) throw new ProtocolError(ProtocolErrorCode.InvalidParams, "Invalid cursor");
  const items: T[] = [];
  let last = decoded.slice(PREFIX.length);
  let room = size;
  for (const [key, item] of map) {
    if (key <= last) continue;
    if (room <= 0) return { items, nextCursor: Buffer.from(PREFIX + last).toString("base64url") };
    items.push(item);
    room -= weight(item);
    last = key;
  }
  return { items };
}
