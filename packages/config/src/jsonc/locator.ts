import { isRecord } from "@mcpyard/core";
import { lineFinder, scanJsonc } from "./parse.js";

interface Place {
  /** More than one for a repeated key. */
  offsets: number[];
  children?: Map<string, Place>;
}

/**
 * Gives the last `count` lines on which a key stands, or those of its nearest parent. Lines matter
 * only when something is shown, so the text is indexed on first use.
 */
export function locator(text: string, source: string): (path: readonly string[], count: number) => number[] {
  const lineAt = lineFinder(text);
  let root: Place | undefined;
  return (path, count) => {
    root ??= indexPlaces(text, source);
    let place = root;
    for (const key of path) {
      const child = place.children?.get(key);
      if (!child) break;
      place = child;
    }
    return place.offsets.slice(-count).map(lineAt);
  };
}

/** The line of a key in JSON that a program indented by two spaces, found without indexing megabytes of it. */
export function lineByIndent(text: string, root: unknown, path: readonly string[]): number | undefined {
  let [value, offset] = [root, 0];
  for (const [depth, key] of path.entries()) {
    if (!isRecord(value) || !Object.hasOwn(value, key)) return undefined;
    value = value[key];
    offset = text.indexOf(`\n${"  ".repeat(depth + 1)}${JSON.stringify(key)}: `, offset) + 1;
    if (offset === 0) return undefined;
  }
  let line = 1;
  for (let at = text.indexOf("\n"); at !== -1 && at < offset; at = text.indexOf("\n", at + 1)) line++;
  return line;
}

function indexPlaces(text: string, source: string): Place {
  const root: Place = { offsets: [0] };
  const open: { place: Place; isList: boolean; length: number }[] = [];
  let latest = root;

  function enter(key: string, offset: number): void {
    const parent = open.at(-1)?.place ?? root;
    parent.children ??= new Map();
    latest = parent.children.get(key) ?? { offsets: [] };
    latest.offsets.push(offset);
    parent.children.set(key, latest);
  }
  function startValue(offset: number): void {
    const parent = open.at(-1);
    if (parent?.isList) enter(`${parent.length++}`, offset);
  }

  try {
    scanJsonc(text, source, {
      open(container, offset) {
        startValue(offset);
        open.push({ place: latest, isList: Array.isArray(container), length: 0 });
      },
      close: () => open.pop(),
      key: enter,
      literal: (_value, offset) => startValue(offset),
    });
  } catch {
    // A generated file may be nested too deeply in a part that we do not read. What came before stands.
  }
  return root;
}
