import { canonicalJson, setOwn } from "@mcpyard/core";
import { lineByIndent, locator } from "./locator.js";
import { scanJsonc } from "./parse.js";

/** The keys that lead to a value in a document. */
export type JsonPath = readonly string[];

/** A key that an object holds twice, with different values. */
export interface RepeatedKey {
  readonly path: JsonPath;
  readonly lines: readonly number[];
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

/** How to read a JSON document. */
export interface ParseOptions {
  /**
   * Read every number as a number. By default one that a float would change, such as `1.10` or a long
   * id, becomes the text that was written, which suits arguments and variables.
   */
  keepNumbers?: boolean;
}

/** Parses JSON as people save it: comments, trailing commas, a byte-order mark, or nothing at all. */
export function parseDocument(
  text: string,
  source: string,
  { keepNumbers }: ParseOptions = {},
): JsonDocument {
  const root: unknown[] = [];
  const parents: { container: Record<string, unknown> | unknown[]; key: string }[] = [];
  let current: (typeof parents)[number] = { container: root, key: "" };
  const repeatedPaths: JsonPath[] = [];

  function place(value: unknown): void {
    const { container, key } = current;
    if (Array.isArray(container)) return void container.push(value);
    if (Object.hasOwn(container, key) && canonicalJson(container[key]) !== canonicalJson(value)) {
      const steps = [...parents.slice(1), current];
      repeatedPaths.push(
        steps.map((step) => (Array.isArray(step.container) ? `${step.container.length}` : step.key)),
      );
    }
    setOwn(container, key, value);
  }

  scanJsonc(text, source, {
    open(container) {
      parents.push(current);
      current = { container, key: "" };
    },
    close() {
      const { container } = current;
      current = parents.pop() ?? current;
      place(container);
    },
    key(name) {
      current.key = name;
    },
    literal(value, offset, length) {
      const written =
        typeof value === "number" && !keepNumbers ? text.slice(offset, offset + length) : undefined;
      place(written === undefined || written === `${value}` ? value : written);
    },
  });

  const linesOf = locator(text, source);
  return {
    source,
    value: root[0],
    repeatedKeys: repeatedPaths.map((path) => ({ path, lines: linesOf(path, 2) })),
    lineOf: (path) => linesOf(path, 1)[0],
  };
}

/** For a large file that a program writes, such as `~/.claude.json`, which has no repeated keys to find. */
export function parseGeneratedDocument(text: string, source: string): JsonDocument {
  const linesOf = locator(text, source);
  try {
    const value = JSON.parse(text);
    return {
      source,
      value,
      repeatedKeys: [],
      lineOf: (path) => lineByIndent(text, value, path) ?? linesOf(path, 1)[0],
    };
  } catch {
    return parseDocument(text, source);
  }
}
