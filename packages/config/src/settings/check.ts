import { didYouMean } from "@mcpyard/core";
import * as z from "zod/mini";
import type { JsonDocument, JsonPath } from "../jsonc/document.js";
import type { Problem } from "../problem.js";
import { valueAt } from "../sources/server-map.js";
import { logSettingsSchema } from "./policy.js";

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

/** A copy in which `"8"` and `8`, or `"true"` and `true`, have become whichever the schema wants. */
export function withPlainTypes<T>(schema: z.ZodMiniType, value: T): T {
  const copy = structuredClone(value);
  for (const issue of z.safeParse(schema, copy).error?.issues ?? []) {
    const key = issue.path.at(-1);
    if (issue.code !== "invalid_type" || key === undefined) continue;
    const parent = issue.path.slice(0, -1).reduce((inner, step) => inner[step] as Fields, copy as Fields);
    parent[key] = converted(parent[key], issue.expected);
  }
  return copy;
}

type Fields = Record<PropertyKey, unknown>;

function converted(value: unknown, expected: string): unknown {
  if (expected === "string")
    return typeof value === "number" || typeof value === "boolean" ? `${value}` : value;
  if (typeof value !== "string") return value;
  if (expected === "boolean" && /^(true|false)$/i.test(value)) return /^t/i.test(value);
  return expected === "number" && /^\d+(\.0)?$/.test(value) ? Number(value) : value;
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
      // Whatever a policy says is there to restrict.
      return suggestion || inner[0] === "policy"
        ? problemAt(document, at, `is not a setting. ${suggestion ?? ""}`.trim())
        : problemAt(document, at, "is not a setting, and is ignored", "warning");
    });
  });
}

/** What is wrong with the user config's `log`. Its reader does not ask, and takes the defaults. */
export function logProblems(document: JsonDocument): Problem[] {
  const log = withPlainTypes(logSettingsSchema(), valueAt(document.value, ["log"]));
  return checkSetting(document, ["log"], logSettingsSchema(), log);
}

type Shaped = (z.ZodMiniType & { shape?: Record<string, z.ZodMiniType> }) | undefined;

function childSchema(schema: Shaped, key: string): Shaped {
  const child = schema?.shape?.[key];
  return child instanceof z.ZodMiniOptional ? (child.def.innerType as Shaped) : child;
}
