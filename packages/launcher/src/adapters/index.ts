import type { AgentAdapter } from "./adapter.js";
import { claudeCode } from "./claude-code.js";
import { codex } from "./codex.js";
import { opencode } from "./opencode.js";

/** Our adapters and a host's, by provider. */
export function allAdapters(more: readonly AgentAdapter[] = []): Map<string, AgentAdapter> {
  return new Map([claudeCode, codex, opencode, ...more].map((adapter) => [adapter.provider, adapter]));
}
