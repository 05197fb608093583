import type { Size } from "./terminal/screen.js";
import { type Line, pad, SEPARATOR, type Style, span, widthOf, wrap } from "./terminal/text.js";
import type { Command, View } from "./view.js";

export interface Notice {
  readonly text: string;
  readonly style: Style | undefined;
}

const MIN_WIDTH = 30;
const MAX_NOTICE_ROWS = 3;

const KEY_LABELS: Record<string, string> = { enter: "Enter:", escape: "Esc", tab: "Tab", " ": "Space" };

/** A whole screen: the title, the view's body, the latest message and the keys. */
export function composeFrame(view: View, notice: Notice | undefined, { width, height }: Size): Line[] {
  const message = notice ? wrap(notice.text, width, notice).slice(0, MAX_NOTICE_ROWS) : [[]];
  const room = height - 2 - message.length - keyRows(view, width).length;
  if (width < MIN_WIDTH || room < 1) return wrap("Enlarge the terminal, or press Ctrl-C to close.", width);
  const body = view.body({ width, height: room });
  // The rest is asked for after the body, which can change it.
  const position = view.position?.();
  return [
    position
      ? [...pad(view.title(), width - position.length - 1), span(` ${position}`, "dim")]
      : view.title(),
    [],
    ...Array.from({ length: room }, (_, row) => body[row] ?? []),
    ...(notice ? message : [[span(view.advice?.() ?? "", "yellow")]]),
    ...keyRows(view, width),
  ];
}

function keyRows(view: View, width: number): Line[] {
  return view.commands().flatMap((group) => {
    const rows: Line[] = [];
    for (const hint of group.map(hintOf)) {
      const longer = rows.length > 0 ? [...(rows.at(-1) as Line), SEPARATOR, ...hint] : undefined;
      if (longer && widthOf(longer) <= width) rows[rows.length - 1] = longer;
      else rows.push(hint);
    }
    return rows;
  });
}

function hintOf({ keys: [key], label, obstacle }: Command): Line {
  const shown = KEY_LABELS[key] ?? key;
  return obstacle ? [span(`${shown} ${label}`, "dim")] : [span(shown, "cyan"), span(` ${label}`)];
}
