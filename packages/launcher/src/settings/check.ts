import type { JsonDocument, JsonPath, Problem } from "@mcpyard/config";
import { didYouMean } from "@mcpyard/core";
import * as z from "zod/mini";

/** A problem with the setting at `path`, which `says` goes on to describe. */
export function problemAt(
  document: JsonDocument,
  path: JsonPath,
  says: string,
  severity: Problem["severity"] = "error",
): Problem {
  const { source } = document;
  return { severity, source, line: document.lineOf(path), message: `"${path.join(".")}" ${says}` };
}

/** Wrong values are errors. An unknown key is a warning, unless it looks like a slip for a known one. */
export function checkSetting(
  document: JsonDocument,
  path: JsonPath,
  schema: z.ZodMiniType,
  value: unknown,
): Problem[] {
  return (z.safeParse(schema, value).error?.issues ?? []).flatMap((issue) => {
    const inner = issue.path.map(String);
    if (issue.code !== "unrecognized_keys")
      return problemAt(document, [...path, ...inner], `must be ${issue.message}`);
    const known = Object.keys(inner.reduce<Shaped>(childSchema, schema)?.shape ?? {});
    return issue.keys.map((key) => {
      // Going on without a misspelt "mode" or "enabled" would give the agent more than was meant.
      const suggestion = didYouMean(key, known);
      const at = [...path, ...inner, key];
      return suggestion
        ? problemAt(document, at, `is not a setting. ${suggestion}`)
        : problemAt(document, at, "is not a setting, and is ignored", "warning");
    });
  });
}

type Shaped = (z.ZodMiniType & { shape?: Record<string, z.ZodMiniType> }) | undefined;

function childSchema(schema: Shaped, key: string): Shaped {
  const child = schema?.shape?.[key];
  return child instanceof z.ZodMiniOptional ? (child.def.innerType as Shaped) : child;
}
