// The harness is built on the launcher, so what the launcher must know of it stands here.

import type { Env } from "@mcpyard/core";
import { describeServer } from "@mcpyard/server-kit/description";

/** The harness's limits, where nothing sets them. */
export const HARNESS_DEFAULTS = { maxSessions: 64, maxLiveSessions: 8, maxDepth: 1 } as const;

/** How many harnesses stand between the person and a process with this environment. */
export function harnessDepth(env: Env): number {
  return Math.max(Number.parseInt(env.MCPYARD_DEPTH ?? "", 10) || 0, 0);
}

const limit = (key: keyof typeof HARNESS_DEFAULTS, help: string) =>
  ({ value: "n", range: [1], default: HARNESS_DEFAULTS[key], help }) as const;

/** The harness server's flags and tools, without its code. */
export const harnessDescription = describeServer({
  command: "harness",
  flags: {
    maxSessions: limit("maxSessions", "how many finished sessions to keep"),
    maxLiveSessions: limit("maxLiveSessions", "how many agents may run at once"),
    maxDepth: limit("maxDepth", "how deep agents may start agents"),
    includeProfile: { value: "glob", repeats: true, help: "offer only these profiles (repeatable)" },
    excludeProfile: { value: "glob", repeats: true, help: "withhold these profiles (repeatable)" },
    notifyOnComplete: { negated: true, help: "send no channel notification when a turn ends" },
  },
  tools: () => ({
    readOnly: ["list_profiles", "session_status", "session_list", "session_read"],
    other: ["spawn", "session_send", "session_kill"],
  }),
});
