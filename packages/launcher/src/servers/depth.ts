import type { Env } from "@mcpyard/core";

/** The harness's limits, where nothing sets them. */
export const HARNESS_DEFAULTS = { maxSessions: 64, maxLiveSessions: 8, maxDepth: 1 } as const;

/** How many harnesses stand between the person and a process with this environment. */
export function harnessDepth(env: Env): number {
  return Math.max(Number.parseInt(env.MCPYARD_DEPTH ?? "", 10) || 0, 0);
}
