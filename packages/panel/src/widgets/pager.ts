import type { Key } from "../terminal/keyboard.js";
import type { Line } from "../terminal/text.js";
import { clamp, movementOf, positionOf } from "./movement.js";

/** A window on rows that may not all fit. */
export class Pager {
  /** The first row that shows. */
  top = 0;
  #height = 1;
  #total = 0;

  window(rows: readonly Line[], height: number): readonly Line[] {
    [this.#height, this.#total] = [height, rows.length];
    this.#move(0);
    return rows.slice(this.top, this.top + height);
  }

  position(): string {
    return positionOf(this.top, this.#height, this.#total);
  }

  /** Whether the key was one that scrolls. */
  onKey(key: Key): boolean {
    const rows = movementOf(key, this.#height);
    if (rows !== undefined) this.#move(rows);
    return rows !== undefined;
  }

  #move(rows: number): void {
    this.top = clamp(this.top + rows, 0, this.#total - this.#height);
  }
}
