import { styleText } from "node:util";
import { printable } from "@mcpyard/core";
import { fit, type Line, type Span } from "./text.js";

/** Where the panel draws: `process.stdout`, or any stream that leads to a terminal. */
export interface PanelOutput extends NodeJS.WritableStream {
  readonly isTTY?: boolean;
  readonly columns?: number;
  readonly rows?: number;
}

export interface Size {
  readonly width: number;
  readonly height: number;
}

// The alternate screen, no cursor, no wrapping at the edge, and pastes that are marked as such.
const ENTER = "\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?2004h";
const LEAVE = "\x1b[0m\x1b[?2004l\x1b[?7h\x1b[?25h\x1b[?1049l";

/** Paints whole frames, and writes only the rows that differ from the last. All text is escaped here. */
export class Screen {
  readonly #output: PanelOutput;
  readonly #color: boolean;
  #painted: string[] = [];

  constructor(output: PanelOutput, color: boolean) {
    this.#output = output;
    this.#color = color;
  }

  get size(): Size {
    return { width: this.#output.columns || 80, height: this.#output.rows || 24 };
  }

  /** Takes the terminal over, and returns the function that puts it back as it was. */
  take(onResize: () => void): () => void {
    const output = this.#output;
    const repaint = () => {
      this.invalidate();
      onResize();
    };
    this.invalidate();
    output.write(ENTER);
    output.on("resize", repaint);
    return () => {
      output.off("resize", repaint);
      if (output.writable) output.write(LEAVE);
    };
  }

  /** Makes the next frame a whole one. */
  invalidate(): void {
    this.#painted = [];
  }

  paint(lines: readonly Line[]): void {
    const { width, height } = this.size;
    const rows = Array.from({ length: height }, (_, row) =>
      fit(lines[row] ?? [], width)
        .map((part) => this.#styled(part))
        .join(""),
    );
    const changes = rows.map((text, row) =>
      text === this.#painted[row] ? "" : `\x1b[${row + 1};1H\x1b[2K${text}`,
    );
    this.#painted = rows;
    if (changes.some(Boolean)) this.#output.write(changes.join(""));
  }

  /** Asks the terminal to put text on its clipboard. Not every terminal does. */
  copy(text: string): void {
    this.#output.write(`\x1b]52;c;${Buffer.from(text).toString("base64")}\x07`);
  }

  #styled({ text, style, link }: Span): string {
    if (!this.#color) return text;
    const shown = style ? styleText(style, text, { validateStream: false }) : text;
    return link ? `\x1b]8;;${printable(link)}\x07${shown}\x1b]8;;\x07` : shown;
  }
}
