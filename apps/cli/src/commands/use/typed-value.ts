import { ExactNumber, isRecord, ownValue, parseExact, printable } from "@mcpyard/core";
import { usageError } from "../../command.js";

type Schema = Record<string, unknown>;

const NO_FIT = Symbol();

/** A schema and all that it refers to or combines. */
export function alternativesOf(schema: unknown, root: object, seen = new Set<unknown>()): Schema[] {
  if (!isRecord(schema) || seen.has(schema)) return [];
  seen.add(schema);
  const steps = typeof schema.$ref === "string" && schema.$ref.startsWith("#/") ? schema.$ref.split("/") : [];
  const target =
    steps.length > 0 &&
    steps.slice(1).reduce<unknown>((node, step) => (isRecord(node) ? ownValue(node, step) : undefined), root);
  const parts = [target, schema.anyOf, schema.oneOf, schema.allOf].flat();
  return [schema, ...parts.flatMap((part) => alternativesOf(part, root, seen))];
}

/** What the texts given for one key mean under its schema. Repeating a key makes a list. */
export function typedValue(
  key: string,
  texts: readonly string[],
  schema: unknown,
  root: object,
  isItem = false,
): unknown {
  const shapes = alternativesOf(schema, root);
  const choices = shapes.flatMap((shape) =>
    "const" in shape ? [shape.const] : Array.isArray(shape.enum) ? shape.enum : [],
  );
  const types = new Set(shapes.flatMap(({ type }) => (type === undefined ? [] : type)));
  const [text = ""] = texts;
  if (texts.length === 1) {
    const choice = choices.findIndex((candidate) => String(candidate) === text);
    const value = choice === -1 ? fit(text, types) : choices[choice];
    if (value !== NO_FIT) return value;
  }
  // One that starts like a list and is none has a slip in it, and is no item.
  const isBrokenList = texts.length === 1 && /^\[\s*["'{[\d]/.test(text);
  if ((types.has("array") && !isBrokenList && !isItem) || types.size === 0) {
    const items = { anyOf: shapes.map((shape) => shape.items) };
    return texts.map((item) => typedValue(key, [item], items, root, true));
  }
  if (texts.length > 1) throw usageError(`"${printable(key)}" is given more than once, and is not a list`);
  const wanted = [...types].map((type) => ownValue(WANTED, `${type}`) ?? printable(`${type}`)).join(" or ");
  throw usageError(`"${printable(key)}" must be ${wanted}, not "${printable(text.slice(0, 60))}"`);
}

const WANTED = {
  integer: "a whole number",
  number: "a number",
  boolean: "true or false",
  array: 'a JSON list such as ["a", "b"]',
  object: 'a JSON object such as {"key": "value"}',
};

function fit(text: string, types: Set<unknown>): unknown {
  let value: unknown = NO_FIT;
  try {
    value = parseExact(text);
  } catch {
    // Then it is text.
  }
  // With no type to go by, a long run of digits is more often an id than an amount, and stays text.
  if (value instanceof ExactNumber) {
    const isWanted = types.has("number") || (types.has("integer") && /^-?\d+$/.test(value.text));
    return types.size === 0 || types.has("string") ? text : isWanted ? value : NO_FIT;
  }
  const type = value === null ? "null" : Array.isArray(value) ? "array" : typeof value;
  const isCompound = type === "array" || type === "object";
  // With no type to go by, `1.10` stays as it was typed.
  if (types.size === 0) return isCompound || (value !== NO_FIT && `${value}` === text) ? value : text;
  if (types.has("string")) return isCompound && types.has(type) ? value : text;
  if (types.has("boolean") && /^(true|false)$/i.test(text)) return text.toLowerCase() === "true";
  const number = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(text) ? Number(text) : Number.NaN;
  if (Number.isSafeInteger(number) && (types.has("integer") || types.has("number"))) return number;
  if (Number.isFinite(number) && types.has("number") && /[.e]/i.test(text)) return number;
  return type !== "number" && types.has(type) ? value : NO_FIT;
}
