import { printable } from "@mcpyard/core";
import unicodeWidth from "fast-string-width";
import { print } from "./output.js";
import { paint, type Style } from "./style.js";

export type Cell = string | { text: string; style: Style | undefined };

const GAP = "  ";
/** A wider cell pushes its own row along instead of widening every row. */
const MAX_COLUMN = 64;

const textWidth = (text: string) => (/^[ -~]*$/.test(text) ? text.length : unicodeWidth(text));

/** Prints aligned columns. Cells are escaped here; on a terminal, the last column is cut to fit. */
export function printTable(header: readonly string[], body: readonly (readonly Cell[])[]): void {
  const rows = [header.map((text): Cell => ({ text, style: "dim" })), ...body].map((row) =>
    row.map((cell) => {
      const { text, style } = typeof cell === "string" ? { text: cell, style: undefined } : cell;
      return { text: printable(text), style };
    }),
  );
  const widths = header
    .slice(0, -1)
    .map((_, column) =>
      rows.reduce(
        (widest, row) => Math.max(widest, Math.min(textWidth(row[column]?.text ?? ""), MAX_COLUMN)),
        0,
      ),
    );
  const used = widths.reduce((sum, width) => sum + width + GAP.length, 0);
  const room = process.stdout.columns ? Math.max(process.stdout.columns - used, 24) : Infinity;
  const lines = rows.map((row) =>
    row
      .map(({ text, style }, column) => {
        const width = widths[column];
        const shown =
          width === undefined && text.length > room ? `${text.slice(0, room - 1).toWellFormed()}…` : text;
        return (
          (style ? paint(style, shown) : shown) +
          (width === undefined ? "" : " ".repeat(Math.max(width - textWidth(text), 0)))
        );
      })
      .join(GAP)
      .trimEnd(),
  );
  print(lines.join("\n"));
}
