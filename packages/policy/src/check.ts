import type { JsonDocument, JsonPath, Problem } from "@mcpyard/config";
import { type Policy, policySchema, serverPolicySchema } from "@mcpyard/config/settings";
import { didYouMean, isRecord, printable } from "@mcpyard/core";
import * as z from "zod/mini";
import { TOOL_CLASSES } from "./rules.js";

/** In one `policy` block. */
const MAX_RULES = 10_000;
const MAX_KEY_LENGTH = 256;

/** Why a key cannot stand for tools, if it cannot. A rule that silently matched nothing would let calls through. */
export function toolKeyFault(key: string): string | undefined {
  if (key.trim() !== key || key === "" || key.length > MAX_KEY_LENGTH)
    return `must be 1 to ${MAX_KEY_LENGTH} characters, with no space around them`;
  if (key.startsWith("@") && !TOOL_CLASSES.has(key)) return "is neither @writes nor @destructive";
  if (/^[!^]|[{[|,]/.test(key))
    return 'must be one name, or a pattern with "*" and "?", which also stand for any unusual character';
  return undefined;
}

export function faultAt(document: JsonDocument, path: JsonPath, says: string): Problem {
  const message = printable(`"${path.join(".")}" ${says}`);
  return { severity: "error", source: document.source, line: document.lineOf(path), message };
}

/** Everything that keeps the value at `path` from fitting the schema. An unknown key is a fault too. */
export function schemaFaults(
  document: JsonDocument,
  path: JsonPath,
  schema: z.ZodMiniType,
  value: unknown,
): Problem[] {
  const repeated = document.repeatedKeys
    .filter((key) => path.every((step, at) => (key.path[at] ?? step) === step))
    .map((key) => faultAt(document, key.path, `is given twice, on lines ${key.lines.join(" and ")}`));
  const wrong = (z.safeParse(schema, value).error?.issues ?? []).flatMap((issue) => {
    const at = [...path, ...issue.path.map(String)];
    if (issue.code !== "unrecognized_keys") return faultAt(document, at, `must be ${issue.message}`);
    const known = schema === policySchema() && issue.path.length === 1 ? serverPolicySchema().shape : {};
    return issue.keys.map((key) =>
      faultAt(
        document,
        [...at, key],
        `is not a setting. ${didYouMean(key, Object.keys(known)) ?? ""}`.trim(),
      ),
    );
  });
  return [...repeated, ...wrong];
}

/** Everything that is wrong with the `policy` block at `path`. */
export function policyFaults(document: JsonDocument, path: JsonPath, value: unknown): Problem[] {
  const faults = schemaFaults(document, path, policySchema(), value);
  if (faults.length > 0) return faults;
  // The schema passes over a key of this name.
  if (isRecord(value) && Object.hasOwn(value, "__proto__"))
    return [faultAt(document, [...path, "__proto__"], 'cannot be a key; write "?_proto__"')];
  const keys = Object.entries(value as Policy).flatMap(([server, { tools = {} }]) =>
    Object.keys(tools).map((tool) => [server, tool] as const),
  );
  if (keys.length > MAX_RULES) return [faultAt(document, path, `has more than ${MAX_RULES} rules`)];
  return keys.flatMap(([server, tool]) => {
    const fault = toolKeyFault(tool);
    return fault ? faultAt(document, [...path, server, "tools", tool], fault) : [];
  });
}
