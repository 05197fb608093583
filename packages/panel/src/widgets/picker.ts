import type { Key } from "../terminal/keyboard.js";
import type { Size } from "../terminal/screen.js";
import { type Line, pad, span, widthOf } from "../terminal/text.js";
import type { Command } from "../view.js";
import { Field } from "./field.js";
import { clamp, movementOf, positionOf } from "./movement.js";

export interface PickerSource<Item> {
  /** The same array for as long as nothing changes. */
  items(): readonly Item[];
  /** By this the cursor stays on an item while others come and go. */
  id(item: Item): string;
  name(item: Item): string;
  /** What follows the name. */
  summary(item: Item): Line;
  /** What the filter searches. */
  searchText(item: Item): string;
}

/** A list with a cursor, which scrolls and can be filtered. */
export class Picker<Item> {
  readonly #source: PickerSource<Item>;
  readonly #filter = new Field();
  #isTyping = false;
  #matches = { of: [] as readonly Item[], query: "", items: [] as readonly Item[], nameWidth: 0 };
  #index = 0;
  #top = 0;
  #height = 1;

  constructor(source: PickerSource<Item>) {
    this.#source = source;
  }

  get selected(): Item | undefined {
    return this.#items()[this.#index];
  }

  /** While a filter is being typed, these are the only commands. */
  typingCommands(): Command[][] | undefined {
    if (!this.#isTyping) return undefined;
    const finish = (text: string) => () => {
      [this.#isTyping, this.#filter.text] = [false, text];
    };
    return [
      [
        { keys: ["enter"], label: "Keep the filter", run: finish(this.#filter.text) },
        { keys: ["escape"], label: "Clear it", run: finish("") },
      ],
    ];
  }

  filterCommand(): Command {
    const run = () => {
      this.#isTyping = true;
    };
    return { keys: ["/"], label: "Filter", run };
  }

  onKey(key: Key): boolean {
    if (this.#isTyping && this.#filter.onKey(key)) return true;
    if (key.name === "escape" && !this.#isTyping && this.#filter.text) {
      this.#filter.text = "";
      return true;
    }
    const rows = movementOf(key, this.#height);
    const last = this.#items().length - 1;
    if (rows !== undefined) this.#index = clamp(this.#index + rows, 0, last);
    return rows !== undefined;
  }

  /** The rows that it would take to show everything. */
  get wantedHeight(): number {
    return this.#source.items().length + (this.#isFiltered ? 1 : 0);
  }

  rows({ width, height }: Size): Line[] {
    const items = this.#items();
    const filter = this.#isTyping ? this.#filter.line("/ ", width) : [span(`/ ${this.#filter.text}`, "dim")];
    const head = this.#isFiltered && height > 1 ? [filter] : [];
    if (items.length === 0) return [...head, [span("  Nothing matches.", "dim")]];
    this.#height = height - head.length;
    const lowest = Math.max(this.#index - this.#height + 1, 0);
    this.#top = clamp(this.#top, lowest, Math.min(this.#index, items.length - this.#height));
    const nameWidth = Math.min(this.#matches.nameWidth, Math.floor(width * 0.4));
    const rows = items.slice(this.#top, this.#top + this.#height).map((item, row) => {
      const isSelected = this.#top + row === this.#index;
      const name = pad([span(this.#source.name(item), isSelected ? "bold" : undefined)], nameWidth);
      return [span(isSelected ? "❯ " : "  ", "cyan"), ...name, span("   "), ...this.#source.summary(item)];
    });
    return [...head, ...rows];
  }

  position(): string {
    return positionOf(this.#top, this.#height, this.#items().length);
  }

  get #isFiltered(): boolean {
    return this.#isTyping || this.#filter.text !== "";
  }

  #items(): readonly Item[] {
    const source = this.#source;
    const [all, query, before] = [source.items(), this.#filter.text.toLowerCase(), this.#matches];
    if (all === before.of && query === before.query) return before.items;
    const words = query.split(" ").filter(Boolean);
    const items = all.filter((item) =>
      words.every((word) => source.searchText(item).toLowerCase().includes(word)),
    );
    const nameWidth = all.reduce(
      (widest, item) => Math.max(widest, widthOf([span(source.name(item).slice(0, 200))])),
      0,
    );
    const selected = before.items[this.#index];
    const found = selected ? items.findIndex((item) => source.id(item) === source.id(selected)) : -1;
    this.#index = found === -1 ? clamp(this.#index, 0, items.length - 1) : found;
    this.#matches = { of: all, query, items, nameWidth };
    return items;
  }
}
