import type { Key } from "../terminal/keyboard.js";

/** How many rows a key moves by, or `undefined` if it is no key for moving. */
export function movementOf({ name }: Key, page: number): number | undefined {
  const moves: [rows: number, ...keys: string[]][] = [
    [-1, "up", "k"],
    [1, "down", "j"],
    [-page, "pageup", "b"],
    [page, "pagedown", " "],
    [-Infinity, "home", "g"],
    [Infinity, "end", "G"],
  ];
  return moves.find((move) => move.includes(name))?.[0];
}

/** `value` within the bounds. The lower one wins if they cross. */
export function clamp(value: number, lowest: number, highest: number): number {
  return Math.max(lowest, Math.min(value, highest));
}

/** `↑↓ 3–20 of 45`, with an arrow for each side that has more. Empty if everything shows. */
export function positionOf(top: number, shown: number, total: number): string {
  if (shown >= total) return "";
  const end = Math.min(top + shown, total);
  return `${top > 0 ? "↑" : ""}${end < total ? "↓" : ""} ${top + 1}–${end} of ${total}`;
}
