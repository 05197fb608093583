import { isRecord, setOwn } from "@mcpyard/core";

/** Inside these, a null is the server's data. */
const DATA = new Set([
  "structuredContent",
  "inputSchema",
  "outputSchema",
  "_meta",
  "data",
  "input",
  "default",
]);
/** The protocol's own fields go no deeper. */
const LEVELS = 6;

/**
 * Many languages write an absent field as null, which the protocol does not allow. This leaves those out,
 * and gives back the same value if there are none.
 */
export function withoutNulls<T>(value: T, levels = LEVELS): T {
  if (levels === 0) return value;
  if (Array.isArray(value)) {
    const items = value.map((item) => withoutNulls(item, levels - 1));
    return items.some((item, index) => item !== value[index]) ? (items as T) : value;
  }
  if (!isRecord(value)) return value;
  const copy: Record<string, unknown> = {};
  let differs = false;
  for (const [key, item] of Object.entries(value)) {
    const kept = DATA.has(key) ? item : withoutNulls(item, levels - 1);
    if (kept !== null) setOwn(copy, key, kept);
    differs ||= kept === null || kept !== item;
  }
  return differs ? (copy as T) : value;
}
