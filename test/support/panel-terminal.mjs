// The panel on plain streams, with xterm.js to show what a terminal makes of its output.
import { PassThrough, Writable } from "node:stream";
import { openPanel } from "@mcpyard/panel";
import xterm from "@xterm/headless";
import { expect, onTestFinished } from "vitest";

export const KEY = {
  up: "\x1b[A",
  down: "\x1b[B",
  end: "\x1b[F",
  pageDown: "\x1b[6~",
  enter: "\r",
  escape: "\x1b",
};

export const pasted = (text) => `\x1b[200~${text}\x1b[201~`;

export function virtualTerminal({ columns = 80, rows = 24 } = {}) {
  const emulator = new xterm.Terminal({ cols: columns, rows, allowProposedApi: true });
  const input = new PassThrough();
  input.setRawMode = (isRaw) => Object.assign(input, { isRaw });
  const output = new Writable({
    write(chunk, _encoding, done) {
      terminal.written += chunk;
      emulator.write(chunk);
      done();
    },
  });
  Object.assign(output, { isTTY: true, columns, rows });

  const terminal = {
    input,
    output,
    emulator,
    written: "",
    screen: () =>
      Array.from({ length: emulator.rows }, (_, row) =>
        emulator.buffer.active.getLine(row).translateToString(true, 0, emulator.cols).trimEnd(),
      ).join("\n"),
    type: (keys) => void input.write(keys),
    /** Waits until the screen has that text or pattern. */
    shows: (wanted) => expect.poll(terminal.screen, { interval: 5 }).toMatch(wanted),
    async press(keys, wanted) {
      terminal.type(keys);
      await terminal.shows(wanted);
    },
    /** Resolves once the keys so far have had their frame. */
    async settle() {
      for (let turn = 0; turn < 3; turn++) await new Promise(setImmediate);
      await new Promise((resolve) => emulator.write("", resolve));
    },
    resize(newColumns, newRows) {
      emulator.resize(newColumns, newRows);
      Object.assign(output, { columns: newColumns, rows: newRows }).emit("resize");
    },
  };
  return terminal;
}

/** Opens the panel until the test ends. `closed` is what `openPanel` returned. */
export function showPanel(options, terminal = virtualTerminal()) {
  const ending = new AbortController();
  const { input, output } = terminal;
  const closed = openPanel({ input, output, signal: ending.signal, ...options });
  onTestFinished(() => {
    ending.abort();
    return closed;
  });
  return { ...terminal, closed, terminal };
}
