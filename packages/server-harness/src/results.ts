import { structuredResult } from "@mcpyard/server-kit";
import type { CallToolResult } from "@modelcontextprotocol/server";
import { limitAnswer, type Session } from "./session.js";
import type { Begun } from "./sessions.js";

/** What `spawn` and `session_send` return. A failed turn is an error result. */
export function turnResult({ session, turn }: Begun, more: { timedOut?: true } = {}): CallToolResult {
  const { number, report, warnings, result } = turn;
  // An agent can take seconds to exit after it has answered.
  const early = report.finished && !report.error ? limitAnswer(report.answer) : {};
  const value = {
    ...(result ?? { session: session.id, turn: number, status: "running", ...early }),
    ...more,
    ...(number === 1 && warnings.length > 0 && { warnings }),
  };
  return { ...structuredResult(value), ...(result?.error !== undefined && { isError: true }) };
}

/** A session in brief, without the agent's words. */
export function statusOf({ id, turn, transcript, plan, startedAt }: Session) {
  const result = turn?.result;
  return {
    session: id,
    profile: plan.profile.id,
    cwd: plan.cwd,
    startedAt,
    status: result ? "exited" : "running",
    turn: turn?.number ?? 1,
    transcriptBytes: transcript.bytes,
    hasResult: turn?.report.finished ?? false,
    ...(result && { exitCode: result.exitCode, failed: result.error !== undefined }),
  };
}
