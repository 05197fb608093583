import { isRecord } from "@mcpyard/core";

/** A value on one line of TOML, as Codex's `-c key=value` takes it. */
export function inlineToml(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inlineToml).join(", ")}]`;
  if (isRecord(value)) return `{ ${tomlPairs(value).join(", ")} }`;
  if (typeof value === "bigint") return `${value}`;
  // TOML's strings are JSON's, but for a raw DEL and half a surrogate pair.
  return JSON.stringify(typeof value === "string" ? value.toWellFormed() : value).replaceAll(
    "\x7f",
    "\\u007f",
  );
}

/** A `[table]` with its keys, a line each. */
export function tomlTable(path: readonly string[], table: Record<string, unknown>): string {
  return `[${tomlPath(path)}]\n${tomlPairs(table).join("\n")}\n`;
}

/** Keys joined by dots. */
export function tomlPath(path: readonly string[]): string {
  return path.map(tomlKey).join(".");
}

/** `key = value`, for each key. */
export function tomlPairs(table: Record<string, unknown>): string[] {
  return Object.entries(table)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => `${tomlKey(key)} = ${inlineToml(value)}`);
}

function tomlKey(key: string): string {
  return /^[\w-]+$/.test(key) ? key : inlineToml(key);
}
