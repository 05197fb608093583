import { isRecord, mapValues } from "@mcpyard/core";
import { maskDefinition } from "@mcpyard/core/secrets";
import { type Steps, shapeAt, takesPaths } from "./keys.js";

/**
 * Passes each part of a value through `visit`, shaped as the part of an entry that it is like.
 * That is the shape in which secrets are found.
 */
function mapParts(steps: Steps, value: unknown, visit: <T extends object>(part: T) => T): unknown {
  const last = steps.at(-1) ?? "";
  const shape = shapeAt(steps);
  if (isRecord(value) && (shape?.type === "object" || !shape))
    return mapValues(value, (inner, key) => mapParts([...steps, key], inner, visit));
  if (steps.at(-2) === "passthrough" && last === "tools" && Array.isArray(value))
    return value.map((tool) => visit(isRecord(tool) ? tool : { tool }));
  const isProfileKey = steps[0] === "profiles" && steps.length === 3;
  if (isProfileKey && last === "args" && Array.isArray(value)) return visit({ args: value.map(asText) }).args;
  // Nothing says that a stray key, or a value of the wrong kind, is harmless.
  const isMisfit = (shape?.type === "object" && typeof value !== "boolean") || isRecord(value);
  if (!shape || isMisfit || (steps[0] === "profiles" && steps[2] === "env"))
    return visit({ env: { [last]: asText(value) } }).env[last];
  return typeof value === "string" && !takesPaths(steps) ? visit({ text: value }).text : value;
}

const asText = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value));

/** A setting's value that is safe to show. References to variables show as written. */
export function masked(steps: Steps, value: unknown): unknown {
  return mapParts(steps, value, maskDefinition);
}

/** Whether `find`, which looks for secrets in an entry, finds any in a setting's value. */
export function holdsSecret(steps: Steps, value: unknown, find: (entry: object) => string[]): boolean {
  let found = false;
  mapParts(steps, value, (part) => {
    found ||= find(part).length > 0;
    return part;
  });
  return found;
}
