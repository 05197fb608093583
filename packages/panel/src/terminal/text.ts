import { printable, printableLines } from "@mcpyard/core";
import stringWidth from "fast-string-width";

export type Style = "bold" | "dim" | "red" | "green" | "yellow" | "cyan";

/** Plain text in one style. It never holds escape sequences: `fit` and `wrap` would show them as text. */
export interface Span {
  readonly text: string;
  readonly style?: Style | undefined;
  /** Where a click on it leads. */
  readonly link?: string | undefined;
}

/** One row of the screen. */
export type Line = readonly Span[];

export interface WrapOptions {
  style?: Style | undefined;
  /** Spaces before every row but the first. */
  hang?: number;
  /** The columns that one character takes. */
  measure?: (character: string) => number;
}

const MAX_LIVE_LENGTH = 10_000;

export const SEPARATOR: Span = { text: " · ", style: "dim" };

export function span(text: string, style?: Style): Span {
  return { text, style };
}

/** The parts with a dot between them. Those that do not apply are left out. */
export function dotted(...parts: (Span | false | undefined)[]): Line {
  return parts.flatMap((part) => (part ? [SEPARATOR, part] : [])).slice(1);
}

function usualWidth(character: string): number {
  // A spacing mark, such as a vowel sign of Devanagari, takes a column although it is a mark.
  return character < "\x7f" || /\p{Mc}/u.test(character) ? 1 : stringWidth(character);
}

/** Terminals disagree on widths, but none gives a character more than this. */
export function widestWidth(character: string): number {
  return character < "\x7f" ? 1 : 2;
}

/** The longest start of `text` that takes at most `room` columns. */
function prefix(text: string, room: number, measure = usualWidth): { length: number; width: number } {
  let [length, width] = [0, 0];
  for (const character of text) {
    const next = width + measure(character);
    if (next > room) break;
    [length, width] = [length + character.length, next];
  }
  return { length, width };
}

export function widthOf(line: Line): number {
  return line.reduce((sum, { text }) => sum + prefix(printable(text), Infinity).width, 0);
}

/** The line escaped, and cut with an ellipsis if it is wider than `width`. */
export function fit(line: Line, width: number): Line {
  // Marks of no width could otherwise make a row of any length.
  const spans = line.map((part) => ({ ...part, text: printable(part.text.slice(0, 4 * width + 4)) }));
  if (widthOf(spans) <= width) return spans;
  const kept: Span[] = [];
  let room = width - 1;
  for (const part of spans) {
    const head = prefix(part.text, room);
    if (head.length < part.text.length)
      return [...kept, { ...part, text: `${part.text.slice(0, head.length)}…` }];
    kept.push(part);
    room -= head.width;
  }
  return kept;
}

/** The line cut or filled to exactly `width`. */
export function pad(line: Line, width: number): Line {
  const fitted = fit(line, width);
  return [...fitted, span(" ".repeat(Math.max(width - widthOf(fitted), 0)))];
}

/** Escaped rows that together hold every character of `text`, broken after a space where there is one. */
export function wrap(text: string, width: number, { style, hang = 0, measure }: WrapOptions = {}): Line[] {
  const rows: Line[] = [];
  for (let rest of printableLines(text).replaceAll("\t", "  ").split("\n")) {
    let indent = 0;
    do {
      const { length } = prefix(rest, Math.max(width - indent, 2), measure);
      const afterSpace = length < rest.length ? rest.slice(0, length).lastIndexOf(" ") + 1 : 0;
      const end = afterSpace > length / 2 ? afterSpace : length;
      rows.push([span(" ".repeat(indent) + rest.slice(0, end), style)]);
      rest = rest.slice(end);
      indent = hang;
    } while (rest);
  }
  return rows;
}

/** The start of a foreign text that is wrapped anew for each frame, and so must not be of any length. */
export function shortened(text: string): string {
  return text.length > MAX_LIVE_LENGTH ? `${text.slice(0, MAX_LIVE_LENGTH).toWellFormed()}…` : text;
}

export function indented(rows: readonly Line[], by: number): Line[] {
  return rows.map((row) => [span(" ".repeat(by)), ...row]);
}
