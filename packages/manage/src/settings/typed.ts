// A setting's value, from the words that a person typed. No message repeats them, since they may be secret.
import { resolve } from "node:path";
import { parseDocument } from "@mcpyard/config";
import { type Host, isRecord, mapValues, printable, YardError } from "@mcpyard/core";
import { keyText, type Shape, type Steps, takesPaths, variantsOf } from "./keys.js";

const BOOLEAN = /^(?:(true|yes|on|1)|false|no|off|0)$/i;

export function invalid(steps: Steps, says: string, hint?: string): YardError {
  return new YardError("CONFIG_INVALID", `"${printable(keyText(steps))}" ${says}`, { hint });
}

/** The whole of a setting: one word, a word for each item of a list, or JSON for a list or a group. */
export function valueFrom(steps: Steps, shape: Shape, words: readonly string[]): unknown {
  const types = variantsOf(shape).map(({ type }) => type);
  const [word, second] = words;
  if (word === undefined) throw invalid(steps, "needs a value");
  const flag = types.includes("boolean") && second === undefined ? BOOLEAN.exec(word) : null;
  if (flag) return flag[1] !== undefined;
  if (types.includes("array")) return itemsFrom(steps, shape, words);
  if (second !== undefined) throw invalid(steps, "takes one value", "Put a value with spaces in quotes.");
  if (shape.type === "boolean") throw invalid(steps, "must be true or false");
  if (shape.type === "integer") return /^\d+$/.test(word) ? Number(word) : word;
  if (shape.type !== "object") return word;
  if (/^\s*\{/.test(word)) return fromJson(steps, word);
  const parts = Object.keys(shape.properties ?? { NAME: 0 }).map((part) => keyText([...steps, part]));
  throw invalid(steps, "is a group of settings", printable(`Give JSON, or set one of: ${parts.join(", ")}`));
}

/** Items for a list. */
export function itemsFrom(steps: Steps, shape: Shape, words: readonly string[]): unknown[] {
  const item = variantsOf(shape).find(({ type }) => type === "array")?.items;
  if (!item) throw invalid(steps, "is not a list");
  const [first, second] = words;
  if (first === undefined) throw invalid(steps, "needs a value");
  if (second === undefined && /^\s*\[\s*["{\]]/.test(first)) return fromJson(steps, first) as unknown[];
  const takesObjects = variantsOf(item).some(({ type }) => type === "object");
  return words.map((word) => {
    if (takesObjects && /^\s*\{/.test(word)) return fromJson(steps, word);
    // As one name it would match nothing, and so exclude or allow nothing.
    if (steps.at(-1) !== "args" && !takesPaths(steps) && /^\[|,/.test(word))
      throw invalid(steps, "is a list", 'Give each item as a word of its own, or all as JSON: ["a", "b"]');
    return word;
  });
}

function fromJson(steps: Steps, text: string): unknown {
  // As the config's own reader does: 1.10 is text in arguments and variables, but a number in a tool's body.
  const keepNumbers = steps.includes("passthrough") || text.includes('"passthrough"');
  const { value, repeatedKeys } = parseDocument(text, "the value", { keepNumbers });
  const [repeated] = repeatedKeys;
  if (repeated) throw invalid([...steps, ...repeated.path], "is given twice");
  return value;
}

/** The value with its relative paths made absolute, so that they mean what they did where they were typed. */
export function anchorPaths(
  steps: Steps,
  value: unknown,
  host: Host,
  found: (path: string) => void,
): unknown {
  if (Array.isArray(value)) return value.map((item) => anchorPaths(steps, item, host, found));
  if (isRecord(value))
    return mapValues(value, (inner, key) =>
      anchorPaths(key === "dir" && takesPaths(steps) ? steps : [...steps, key], inner, host, found),
    );
  if (typeof value !== "string") return value;
  const isProgram = steps.length === 3 && steps[0] === "profiles" && steps[2] === "command";
  if (!(takesPaths(steps) || (isProgram && /[/\\]/.test(value))) || value.startsWith("${")) return value;
  if (value.trim() === "") throw invalid(steps, "cannot hold an empty path");
  const path = /^~($|[/\\])/.test(value) ? value : resolve(host.cwd, value);
  found(path);
  return path;
}
