import { printable } from "@mcpyard/core";

const FRAMES = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const CLEAR_LINE = "\r\x1b[K";

/** Shows a spinner on a terminal's stderr while `work` runs. `work` may change the label. */
export async function withSpinner<T>(
  label: string,
  work: (relabel: (label: string) => void) => Promise<T>,
): Promise<T> {
  const { stderr } = process;
  if (!stderr.isTTY || process.env.TERM === "dumb") return work(() => {});
  let shown = label;
  let frame = 0;
  const timer = setInterval(() => {
    // A question is on screen while the terminal is in raw mode.
    if (process.stdin.isRaw) return;
    const text = printable(shown).slice(0, (stderr.columns || 80) - 3);
    stderr.write(`${CLEAR_LINE}${FRAMES[frame++ % FRAMES.length]} ${text}\r`);
  }, 80);
  try {
    return await work((next) => {
      shown = next;
    });
  } finally {
    clearInterval(timer);
    if (frame > 0) stderr.write(CLEAR_LINE);
  }
}
