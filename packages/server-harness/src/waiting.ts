import type { Call } from "@mcpyard/server-kit";
import type { Waiting } from "./schemas.js";
import type { Session } from "./session.js";

/** Often enough for clients that give up on a silent call. */
const PROGRESS_MS = 1_000;

/** Waits for `condition` if the caller asked to, sending progress meanwhile. Resolves to `{ timedOut }` or `{}`. */
export async function waitIfAsked(
  session: Session,
  condition: () => boolean,
  { wait, timeout_seconds: seconds }: Waiting,
  { signal, progress }: Call,
): Promise<{ timedOut?: true }> {
  if (!wait || condition()) return {};
  const giveUp = new AbortController();
  const abort = () => giveUp.abort();
  let ticks = 0;
  // It names the session, which a caller that gives up would otherwise never learn.
  const report = () =>
    progress?.({
      progress: ++ticks,
      message: `Session ${session.id}: ${session.transcript.bytes} bytes so far`,
    });
  const timer = setTimeout(abort, seconds * 1_000);
  const ticker = setInterval(report, PROGRESS_MS);
  signal.addEventListener("abort", abort);
  if (signal.aborted) abort();
  report();
  try {
    await session.until(condition, giveUp.signal);
    return {};
  } catch {
    return { timedOut: true };
  } finally {
    clearTimeout(timer);
    clearInterval(ticker);
    signal.removeEventListener("abort", abort);
  }
}
