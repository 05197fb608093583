import type { JsonDocument } from "../jsonc/document.js";
import type { ReadOptions } from "../options.js";
import { readUserConfig } from "../sources/user-config.js";
import type { McpSettings, Profile } from "./schema.js";

/** The settings before they are checked, so any part may be missing or of another type. */
type Unchecked = { mcp?: McpSettings; profiles?: (Profile | null)[] } | null | undefined;

/**
 * The user config. Its reader keeps a number such as 0.70 as text, which suits arguments and variables
 * but would change a passthrough tool's body or schema. So those alone are read again, with numbers kept.
 */
export function readSettingsDocument(options: ReadOptions): JsonDocument {
  const document = readUserConfig(options);
  const blocks = passthroughBlocks(document.value as Unchecked);
  if (!blocks.some((block) => block?.tools)) return document;
  const plain = passthroughBlocks(readUserConfig({ ...options, keepNumbers: true }).value as Unchecked);
  for (const [index, block] of blocks.entries()) if (block?.tools) block.tools = plain[index]?.tools;
  return document;
}

function passthroughBlocks(config: Unchecked) {
  const profiles = Array.isArray(config?.profiles) ? config.profiles : [];
  return [config, ...profiles].map((owner) => owner?.mcp?.passthrough);
}
