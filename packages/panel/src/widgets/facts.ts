import { indented, type Line, type Style, shortened, span, wrap } from "../terminal/text.js";

/** As wide as the labels of a review from `@mcpyard/trust`. */
export const LABEL_WIDTH = 10;

export type Fact = readonly [label: string, text: string | false | undefined, style?: Style];

/** Labels with their texts wrapped beside them. Those without a text are left out. */
export function factRows(facts: readonly Fact[], width: number): Line[] {
  return facts.flatMap(([label, text, style]) => {
    if (!text) return [];
    const [first = [], ...rest] = wrap(shortened(text), width - LABEL_WIDTH, { style });
    return [[span(label.padEnd(LABEL_WIDTH), "dim"), ...first], ...indented(rest, LABEL_WIDTH)];
  });
}

/** A heading after an empty row, then the rows. Nothing if there are none. */
export function section(heading: string, rows: readonly Line[]): Line[] {
  return rows.length > 0 ? [[], [span(heading, "bold")], ...rows] : [];
}
