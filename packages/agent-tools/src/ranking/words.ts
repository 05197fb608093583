import { stemmer } from "stemmer";

/** Scripts that put no space between words. */
const UNSPACED =
  "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Hangul}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}ー";
const WORD = new RegExp(`([${UNSPACED}]+)|(?:(?![${UNSPACED}])[\\p{L}\\p{M}\\p{N}]){1,64}`, "gu");
const UNSPACED_START = new RegExp(`^[${UNSPACED}]`, "u");
/** `readTextFile` and `parseHTMLPage`, but not `listPRs`. */
const HUMP = /(?<=[\p{Ll}\p{N}])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/gu;

const FILLERS = new Set(
  `a about am an and any anything are as at be been but by can could did do does else for from had has have he her here
  his how i if in inside into is it its just like me might mine must my myself need no not of on one onto or our please s
  she should so some something such t than that the their them there these they this those to tool us use used using via
  want was we were what whatever when where whether which while who whose why will with within would you your`.split(
    /\s+/,
  ),
);

/** In lower case and without accents. Where a script has no spaces, each pair of characters stands for a word. */
export function wordsOf(text: string): string[] {
  const split = text.replace(HUMP, " ").toLowerCase();
  const bare = split
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .normalize("NFC");
  return [...bare.matchAll(WORD)].flatMap(([word, run]) => (run ? pairsIn([...run]) : word));
}

function pairsIn(characters: string[]): string[] {
  return characters.length === 1 ? characters : characters.slice(1).map((next, at) => characters[at] + next);
}

/** One character of such a script is often a whole word. */
export const isUnspaced = (word: string): boolean => UNSPACED_START.test(word);

export const isFiller = (word: string): boolean => FILLERS.has(word);

/** What `delete`, `deletes` and `deletion` have in common. */
export const stemOf = (word: string): string => (word === "news" ? word : stemmer(word));
