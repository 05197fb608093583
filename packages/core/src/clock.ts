/** Milliseconds on a clock that never goes back. `performance.now` would load its whole module first. */
export function steadyNow(): number {
  return process.uptime() * 1_000;
}
