import { isRecord } from "@mcpyard/core";

/** The text at a path in an event. Agents change their events, so nothing is assumed of the shape. */
export function textAt(value: unknown, ...path: string[]): string | undefined {
  const found = path.reduce((inner, key) => (isRecord(inner) ? inner[key] : undefined), value);
  return typeof found === "string" ? found : undefined;
}

/** `--name=value` for each value that is given. In one word, a flag cannot swallow what follows it. */
export function flags(values: Record<string, string | number | undefined>): string[] {
  return Object.entries(values).flatMap(([name, value]) => (value ? `--${name}=${value}` : []));
}
