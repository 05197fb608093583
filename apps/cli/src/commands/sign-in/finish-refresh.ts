import { subscribe } from "node:diagnostics_channel";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
/** A wrapper such as npx passes on a signal that the terminal has delivered already. */
const ECHO_MS = 1_000;

/**
 * Holds back a signal that would end the process while a token refresh is under way, since the answer
 * holds the only valid refresh token. A second signal ends it at once.
 */
export function finishRefreshesOnSignal(): void {
  let running = 0;
  let held: { signal: NodeJS.Signals; at: number } | undefined;

  function hold(signal: NodeJS.Signals): void {
    // A command that listens for it stops in its own way.
    if (process.listenerCount(signal) > 1) return;
    held ??= { signal, at: performance.now() };
    if (performance.now() - held.at > ECHO_MS) release();
  }

  function release(): void {
    for (const signal of SIGNALS) process.off(signal, hold);
    if (held) process.kill(process.pid, held.signal);
  }

  subscribe("oauth.refresh", async (message) => {
    if (running++ === 0) for (const signal of SIGNALS) process.prependListener(signal, hold);
    await (message as { finished: Promise<void> }).finished;
    if (--running === 0) release();
  });
}
