import { LITERAL_DOLLAR, mapValues, parseTemplate, type Reference, referencesIn } from "@mcpyard/core";
import type { ServerDefinition } from "../entry/schema.js";
import { scriptIndex } from "./shell.js";

/**
 * A copy with each value that takes variables transformed. `headersHelper` is not one: its shell
 * expands it, so a variable's text never becomes code.
 */
export function mapTemplates<T extends ServerDefinition>(
  definition: T,
  change: (text: string, path: readonly string[]) => string,
): T {
  const visit = (value: unknown, path: string[]): unknown => {
    if (typeof value === "string") return change(value, path);
    if (Array.isArray(value)) return value.map((item, index) => visit(item, [...path, `${index}`]));
    if (typeof value !== "object" || value === null) return value;
    return mapValues(value as Record<string, unknown>, (item, key) => visit(item, [...path, key]));
  };
  const keys = ["command", "args", "env", "envFile", "cwd", "url", "headers", "oauth", "tls"];
  return mapValues(definition as Record<string, unknown>, (value, key) =>
    keys.includes(key) ? visit(value, [key]) : value,
  ) as T;
}

/** Every `${…}` in a definition, with the keys that lead to it. */
export function definitionReferences(
  definition: ServerDefinition,
): (Reference & { path: readonly string[] })[] {
  const found: (Reference & { path: readonly string[] })[] = [];
  mapTemplates(definition, (text, path) => {
    if (!text.includes("${")) return text;
    for (const reference of referencesIn(parseTemplate(text)))
      if (reference.written !== LITERAL_DOLLAR) found.push({ ...reference, path });
    return text;
  });
  return found;
}

/** The words of a shell command that could name a variable. */
export function namesInCommand(command: string): Set<string> {
  return new Set(command.match(/[A-Za-z_]\w*/g));
}

/** mcp-remote and a shell's `-c` expand a variable of the entry's own `env` themselves. Gives the text for them. */
export function leftToProgram(
  definition: ServerDefinition,
  [key, index]: readonly string[],
  reference: Reference,
) {
  const { kind, name, fallback } = reference;
  if (definition.type !== "stdio" || key !== "args" || kind !== "env" || fallback) return undefined;
  const { command, args, env } = definition;
  const isExpanded =
    args[Number(index) - 1] === "--header"
      ? [command, ...args].some((word) => word.includes("mcp-remote"))
      : scriptIndex(definition) === Number(index);
  return isExpanded && Object.hasOwn(env, name) ? `\${${name}}` : undefined;
}
