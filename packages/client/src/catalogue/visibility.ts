import { isRecord } from "@mcpyard/core";
import type { Tool } from "@modelcontextprotocol/client";

/** An MCP App may keep a tool for its own view, or for the model. */
export function isVisibleTo(user: "model" | "app", { _meta }: Tool): boolean {
  const visibility = isRecord(_meta?.ui) ? _meta.ui.visibility : undefined;
  return !Array.isArray(visibility) || visibility.includes(user);
}
