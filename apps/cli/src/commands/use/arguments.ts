import {
  didYouMean,
  ExactNumber,
  errorMessage,
  isRecord,
  ownValue,
  parseExact,
  printable,
} from "@mcpyard/core";
import { usageError } from "../../command.js";
import { alternativesOf, typedValue } from "./typed-value.js";

function splitPair(word: string): [key: string, value: string] {
  const at = word.indexOf("=");
  if (at > 0) return [word.slice(0, at), word.slice(at + 1)];
  throw usageError(
    `"${printable(word.slice(0, 60))}" is not an argument`,
    `Give key=value pairs, or one JSON object in single quotes: '{"key": "value"}'`,
  );
}

export type TypedBy = (schema: object) => Record<string, unknown>;

/** One JSON object, which is sent as it is. */
export function jsonArguments(text: string): TypedBy {
  try {
    const args = parseExact(text.trim());
    if (isRecord(args) && !(args instanceof ExactNumber)) return () => args;
  } catch (error) {
    throw usageError(`The arguments are not valid JSON: ${errorMessage(error)}`);
  }
  throw usageError("The arguments must be a JSON object");
}

/** Checks the words before any server starts. The result types their values by a tool's input schema. */
export function parseArguments(words: readonly string[]): TypedBy {
  const [first = ""] = words;
  if (words.length === 1 && first.trimStart().startsWith("{")) return jsonArguments(first);
  const given = new Map<string, string[]>();
  for (const [key, value] of words.map(splitPair)) given.set(key, [...(given.get(key) ?? []), value]);
  return (schema) => {
    const shapes = alternativesOf(schema, schema);
    const declared = shapes.map(({ properties }) => (isRecord(properties) ? properties : {}));
    const typed = [...given].map(([key, texts]) => {
      const anyOf = declared.flatMap((properties) => ownValue(properties, key) ?? []);
      if (anyOf.length > 0) return [key, typedValue(key, texts, { anyOf }, schema)];
      const { additionalProperties } = schema as { additionalProperties?: unknown };
      if (!additionalProperties)
        refuseMistake(key, declared.flatMap(Object.keys), given, additionalProperties === false);
      return [key, typedValue(key, texts, additionalProperties, schema)];
    });
    return Object.fromEntries(typed);
  };
}

/** Most servers drop an argument that they do not know, and run without it. */
function refuseMistake(key: string, known: string[], given: Map<string, unknown>, isClosed: boolean): void {
  const unused = known.filter((name) => !given.has(name));
  const suggestion = didYouMean(key, unused);
  if (!suggestion && !isClosed) return;
  const takes = known.length > 0 ? `It takes: ${printable(known.join(", "))}` : "It takes none.";
  throw usageError(`The tool has no argument "${printable(key)}"`, suggestion ?? takes);
}
