import { shellQuote } from "@mcpyard/core";
import { maskDefinition, maskText } from "@mcpyard/core/secrets";
import type { ServerDefinition } from "./schema.js";

/** The masked command line or URL. */
export function describeTarget(definition: ServerDefinition): string {
  if (definition.type !== "stdio") return maskText(definition.url);
  const { command, args } = maskDefinition({ command: definition.command, args: definition.args });
  return [command, ...args].map((word) => (/[\s"']|^$/.test(word) ? shellQuote(word) : word)).join(" ");
}
