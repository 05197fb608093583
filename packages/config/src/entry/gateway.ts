import type { ServerDefinition } from "./schema.js";

const PROGRAM = /(^|[/\\])mcpyard(@[^/\\]*|\.(c?js|cmd|exe))?$/i;

/**
 * Whether an entry runs `mcpyard gateway` on the user's own config, directly or through `npx` or a
 * shell. Imported or served by a gateway, it would make the gateway start itself.
 */
export function runsGateway(definition: ServerDefinition): boolean {
  if (definition.type !== "stdio") return false;
  const words = [definition.command, ...definition.args].flatMap((arg) => arg.split(/["'\s]+/));
  if (words.includes("--strict-mcp-config")) return false;
  const operands = words.filter(
    (word, index) => /^(?!-|mcp$)./.test(word) && words[index - 1] !== "--mcp-config",
  );
  return operands.some((word, index) => word === "gateway" && PROGRAM.test(operands[index - 1] ?? ""));
}

/** A bridge leads back to one of the user's own entries, and is no second server. */
export function isBridge(definition: ServerDefinition): boolean {
  return definition.type === "stdio" && definition.args.includes("--no-prefix") && runsGateway(definition);
}

/** Whether the options of an entry that runs the gateway let it serve a server. */
export function gatewayServes(definition: ServerDefinition, server: string): boolean {
  const words = definition.type === "stdio" ? definition.args.flatMap((arg) => arg.split(/=(.*)/s, 2)) : [];
  const valuesOf = (flag: string) => words.filter((_, index) => words[index - 1] === flag);
  const only = valuesOf("--only");
  return (only.length === 0 || only.includes(server)) && !valuesOf("--exclude").includes(server);
}
