import { canonicalJson } from "@mcpyard/core";
import type { Node } from "jsonc-parser";
import { lineFinder, membersOf, parseJsonc } from "./parse.js";

export type JsonPath = readonly string[];

/** A key that an object holds twice, with different values. */
export interface RepeatedKey {
  readonly path: JsonPath;
  readonly lines: readonly [number, number];
}

/** A parsed file that remembers where things stand. */
export interface JsonDocument {
  readonly source: string;
  /** `undefined` for a file with nothing in it. */
  readonly value: unknown;
  readonly repeatedKeys: readonly RepeatedKey[];
  /** The line of a key, or of its nearest parent that exists. */
  lineOf(path: JsonPath): number | undefined;
}

/** Parses JSON as people save it: comments, trailing commas, a byte-order mark, or nothing at all. */
export function parseDocument(text: string, source: string): JsonDocument {
  const root = parseJsonc(text, source);
  const lineAt = lineFinder(text);
  const repeatedKeys: RepeatedKey[] = [];
  const offsets = new Map<unknown, Map<string, number>>();

  function toValue(node: Node, path: JsonPath): unknown {
    if (node.type === "array")
      return node.children?.map((item, index) => toValue(item, [...path, `${index}`]));
    if (node.type === "number") {
      // A long id or a version such as 1.10 would change on its way through a float.
      const written = text.slice(node.offset, node.offset + node.length);
      return `${node.value}` === written ? node.value : written;
    }
    if (node.type !== "object") return node.value;
    const values = new Map<string, unknown>();
    const places = new Map<string, number>();
    for (const { key, property, value } of membersOf(node)) {
      const item = toValue(value, [...path, key]);
      const earlier = places.get(key);
      if (earlier !== undefined && canonicalJson(values.get(key)) !== canonicalJson(item)) {
        repeatedKeys.push({ path: [...path, key], lines: [lineAt(earlier), lineAt(property.offset)] });
      }
      values.set(key, item);
      places.set(key, property.offset);
    }
    const object = Object.fromEntries(values);
    offsets.set(object, places);
    return object;
  }

  const value = root && toValue(root, []);
  function lineOf(path: JsonPath): number {
    let [current, offset] = [value, root?.offset ?? 0];
    for (const key of path) {
      offset = offsets.get(current)?.get(key) ?? offset;
      current = (current as Record<string, unknown> | undefined)?.[key];
    }
    return lineAt(offset);
  }
  return { source, value, repeatedKeys, lineOf };
}

/**
 * For a large file that a program writes, such as `~/.claude.json`. Its lines are worked out only
 * if someone asks.
 */
export function parseGeneratedDocument(text: string, source: string): JsonDocument {
  let located: JsonDocument | undefined;
  const locate = () => (located ??= parseDocument(text, source));
  try {
    return { source, value: JSON.parse(text), repeatedKeys: [], lineOf: (path) => quietLine(locate, path) };
  } catch {
    return locate();
  }
}

function quietLine(locate: () => JsonDocument, path: JsonPath): number | undefined {
  try {
    return locate().lineOf(path);
  } catch {
    // Something that we do not read is nested too deeply.
    return undefined;
  }
}
