import { distance } from "fastest-levenshtein";
import { printable } from "./text.js";

/** `Did you mean "x"?` for the known name that `typed` most likely means, if any is close. */
export function didYouMean(typed: string, known: Iterable<string>): string | undefined {
  const name = closestName(typed, known);
  return name === undefined ? undefined : `Did you mean "${printable(name)}"?`;
}

/** The known name that `typed` most likely means, if any is close. */
export function closestName(typed: string, known: Iterable<string>): string | undefined {
  const wanted = typed.toLowerCase();
  const tolerance = Math.max(Math.min(2, wanted.length - 1), wanted.length / 3);
  let best: { name: string; gap: number } | undefined;
  for (const name of known) {
    const candidate = name.toLowerCase();
    const gap = distance(wanted, candidate);
    const close = gap <= tolerance || (wanted.length > 2 && candidate.includes(wanted));
    if (close && (!best || gap < best.gap)) best = { name, gap };
  }
  return best?.name;
}

/** How many single characters must be changed, added or dropped to turn one text into the other. */
export const editDistance: (a: string, b: string) => number = distance;
