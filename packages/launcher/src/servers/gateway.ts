// What a gateway needs in order to see the same servers as the launcher that injected it.
import { definitionReferences, entryJson, isInlineJson, namesInCommand } from "@mcpyard/config";
import type { ApprovedServer } from "@mcpyard/trust";
import type { Planning } from "./context.js";

/** Servers that are in no file are put in one, since they may hold secrets. */
export function sourceArgs({ sources, list, file }: Planning): string[] {
  const supplied = list.approved.filter(({ scope }) => scope === "host");
  const mcpServers = Object.fromEntries(
    supplied.map(({ name, definition }) => [name, entryJson({ definition, extras: {} })]),
  );
  const configs = [
    ...(supplied.length > 0 ? [JSON.stringify({ mcpServers })] : []),
    ...(sources.mcpConfig ?? []),
  ];
  return [
    ...configs.map(
      (config, index) =>
        `--mcp-config=${isInlineJson(config) ? file(`mcp-config-${index}.json`, config) : config}`,
    ),
    ...(sources.strictMcpConfig ? ["--strict-mcp-config"] : []),
  ];
}

/** The variables that an entry refers to. */
export function variablesOf({ definition }: ApprovedServer): string[] {
  const helper = definition.type === "stdio" ? "" : (definition.headersHelper ?? "");
  const referred = definitionReferences(definition).filter(({ kind }) => kind === "env");
  return [...referred.map(({ name }) => name), ...namesInCommand(helper)];
}
