import { ExactNumber, isRecord } from "@mcpyard/core";
import { isSecretName, MASK, maskText } from "@mcpyard/core/secrets";

const MAX_NAME = 200;
const MAX_NAMES = 50;
const MAX_VALUE = 1_000;
/** For all of one call's values. */
const MAX_VALUES = 8_000;
const MAX_DEPTH = 64;

/** A name from a server or a caller, short enough for a record. */
export function clipName(name: string, length = MAX_NAME): string {
  return name.length > length ? `${name.slice(0, length).toWellFormed()}…` : name;
}

/** The first few names. */
export function clipNames(names: readonly string[]): string[] {
  const kept = names.slice(0, MAX_NAMES).map((name) => clipName(name));
  return names.length > MAX_NAMES ? [...kept, `and ${names.length - MAX_NAMES} more`] : kept;
}

/** The size of a value as JSON, without counting escapes. It copies nothing, however large the value. */
export function jsonBytes(value: unknown, depth = 0): number {
  if (typeof value === "string") return Buffer.byteLength(value) + 2;
  if (typeof value !== "object" || value === null || value instanceof ExactNumber)
    return String(value).length;
  let bytes = 1;
  if (depth > MAX_DEPTH) return 2;
  if (Array.isArray(value)) for (const item of value) bytes += jsonBytes(item, depth + 1) + 1;
  else {
    for (const key in value) {
      const item = (value as Record<string, unknown>)[key];
      if (item !== undefined) bytes += key.length + jsonBytes(item, depth + 1) + 4;
    }
  }
  return Math.max(bytes, 2);
}

/** A copy of a call's arguments that may be logged: secrets masked, and long values cut. */
export function maskArguments(args: unknown, redact: (text: string) => string = maskText): unknown {
  let room = MAX_VALUES;
  function copy(value: unknown, depth: number): unknown {
    room -= 8;
    if (room < 0 || depth > MAX_DEPTH) return "…";
    if (typeof value === "string") {
      // Masked before it is cut, so that the cut leaves no half of a secret.
      const text = clipName(redact(value.slice(0, 16 * MAX_VALUE)), MAX_VALUE);
      room -= text.length;
      return text;
    }
    if (Array.isArray(value)) return firstOf(value, (item) => copy(item, depth + 1), "…");
    if (value instanceof ExactNumber) return copy(value.text, depth);
    if (!isRecord(value)) return value;
    // As in a list of headers or variables.
    const isSecretPair = [value.name, value.key].some(
      (name) => typeof name === "string" && isSecretName(name),
    );
    const copyPair = ([key, item]: [string, unknown]): [string, unknown] => {
      const name = clipName(redact(key.slice(0, 16 * MAX_NAME)));
      room -= name.length + 8;
      return [name, isSecretName(name) || (isSecretPair && key === "value") ? MASK : copy(item, depth + 1)];
    };
    return Object.fromEntries(firstOf(Object.entries(value), copyPair, ["…", "…"]));
  }
  function firstOf<Item, Copy>(items: Item[], copyOne: (item: Item) => Copy, rest: Copy): Copy[] {
    const copies: Copy[] = [];
    for (const item of items) {
      if (room < 0) return [...copies, rest];
      copies.push(copyOne(item));
    }
    return copies;
  }
  return copy(args, 0);
}
