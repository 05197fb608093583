import { isRecord, mapValues } from "@mcpyard/core";
import type { Draft } from "./format.js";

/** Removes and returns the value at a dotted path. A parent that is left empty goes too. */
export function take(draft: Draft, path: string): unknown {
  const [key, inner] = path.split(".") as [string, string?];
  const value = draft[key];
  if (inner === undefined) {
    delete draft[key];
    return value;
  }
  if (!isRecord(value) || !(inner in value)) return undefined;
  const { [inner]: taken, ...rest } = value;
  if (Object.keys(rest).length > 0) draft[key] = rest;
  else delete draft[key];
  return taken;
}

export function put(draft: Draft, path: string, value: unknown): void {
  const [key, inner] = path.split(".") as [string, string?];
  draft[key] = inner === undefined ? value : { ...(draft[key] as Draft), [inner]: value };
}

/** A copy with each text transformed, however deep it lies. */
export function mapTexts(
  value: unknown,
  path: string,
  change: (text: string, path: string) => string,
): unknown {
  if (typeof value === "string") return change(value, path);
  const inner = (item: unknown, key: string | number) =>
    mapTexts(item, path ? `${path}.${key}` : `${key}`, change);
  return Array.isArray(value) ? value.map(inner) : isRecord(value) ? mapValues(value, inner) : value;
}

export function isEmpty(value: unknown): boolean {
  return (
    value === undefined || value === null || (typeof value === "object" && Object.keys(value).length === 0)
  );
}
