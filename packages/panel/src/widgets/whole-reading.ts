import type { Key } from "../terminal/keyboard.js";
import type { Size } from "../terminal/screen.js";
import type { Line } from "../terminal/text.js";
import { Pager } from "./pager.js";

/** The base of a view whose text a person says yes to. It skips nothing, and knows when every row has been painted. */
export abstract class WholeReading {
  protected isRead = false;
  readonly #pager = new Pager();
  #layout: { width: number; rows: Line[] } | undefined;
  /** Every row before this one has been on screen. */
  #firstUnseen = 0;

  protected abstract rows(width: number): Line[];

  body({ width, height }: Size): readonly Line[] {
    if (this.#layout?.width !== width) {
      this.#layout = { width, rows: this.rows(width) };
      // The rows break elsewhere now, so counting starts again.
      this.#firstUnseen = 0;
    }
    const { rows } = this.#layout;
    if (!this.isRead) this.#pager.top = Math.min(this.#pager.top, this.#firstUnseen);
    const shown = this.#pager.window(rows, height);
    this.#firstUnseen = Math.max(this.#firstUnseen, this.#pager.top + shown.length);
    this.isRead ||= this.#firstUnseen >= rows.length;
    return shown;
  }

  position(): string {
    return this.#pager.position();
  }

  advice(): string | undefined {
    return this.isRead ? undefined : "↓ More below: press Space";
  }

  onKey(key: Key): boolean {
    return this.#pager.onKey(key);
  }
}
