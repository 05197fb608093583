/** What `step` returns, or `undefined` if it throws. Only for steps whose failure needs no report. */
export function quietly<T>(step: () => T): T | undefined {
  try {
    return step();
  } catch {
    return undefined;
  }
}
