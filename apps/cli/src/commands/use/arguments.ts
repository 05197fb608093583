import { didYouMean, errorMessage, isRecord, ownValue, printable } from "@mcpyard/core";
import { usageError } from "../../command.js";
import { alternativesOf, parseJson, typedValue } from "./typed-value.js";

export function splitPair(word: string): [key: string, value: string] {
  const at = word.indexOf("=");
  if (at > 0) return [word.slice(0, at), word.slice(at + 1)];
  throw usageError(
    `"${printable(word.slice(0, 60))}" is not an argument`,
    `Give key=value pairs, or one JSON object in single quotes: '{"key": "value"}'`,
  );
}

/** Checks the words before any server starts. The result types their values by a tool's input schema. */
export function parseArguments(words: readonly string[]): (schema: object) => Record<string, unknown> {
  const [first = ""] = words;
  if (words.length === 1 && first.trimStart().startsWith("{")) {
    let args: unknown;
    try {
      args = parseJson(first.trim());
    } catch (error) {
      throw usageError(`The arguments are not valid JSON: ${errorMessage(error)}`);
    }
    return () => args as Record<string, unknown>;
  }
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
