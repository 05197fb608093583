import type { Size } from "../terminal/screen.js";
import { type Line, span } from "../terminal/text.js";
import type { Picker } from "./picker.js";

const MIN_PREVIEW_ROWS = 5;
const MIN_LIST_ROWS = 5;

/** A list, and under a rule what there is to say of the selected item, if there is room for that. */
export function listWithPreview<Item>(
  picker: Picker<Item>,
  size: Size,
  preview: (item: Item) => readonly Line[],
): Line[] {
  const { width, height } = size;
  const mostForList = height - MIN_PREVIEW_ROWS - 2;
  if (mostForList < Math.min(picker.wantedHeight, MIN_LIST_ROWS)) return picker.rows(size);
  const listHeight = Math.min(picker.wantedHeight, mostForList);
  const list = picker.rows({ width, height: listHeight });
  const about = picker.selected ? preview(picker.selected) : [];
  const room = height - listHeight - 2;
  return [
    ...Array.from({ length: listHeight + 1 }, (_, row) => list[row] ?? []),
    [span("─".repeat(width), "dim")],
    ...(about.length > room ? [...about.slice(0, room - 1), [span("…", "dim")]] : about),
  ];
}
