import { CUES, SYNONYMS } from "./thesaurus.js";
import { stemOf } from "./words.js";

const termsIn = (text: string): string[] =>
  text
    .trim()
    .split(" ")
    .map((term) => term.split("_").map(stemOf).join(" "));

const related = new Map<string, string[]>();
for (const line of (SYNONYMS + CUES).split("\n").filter(Boolean)) {
  const [said = [], meant = said] = line.split(":").map(termsIn);
  for (const term of said) related.set(term, meant.concat(related.get(term) ?? []));
}

/** For a stem, or two with a space between them. The answer has the same form. */
export function synonymsOf(term: string): string[] {
  return [...new Set(related.get(term))].filter((other) => other !== term);
}
