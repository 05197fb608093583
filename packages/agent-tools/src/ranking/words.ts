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

/** Common in speech but rare in tools, so that their rarity alone would make them count too much. */
const VAGUE = new Set(
  `able after again already also another around available back before best better both certain currently different each
  either entire even ever every existing few first get give given go good got great help however information kind know
  let little look lot make many may maybe more most much new now off old only other out over own particular possible
  provide put quite really right same see several since single small specific still sure take tell then thing through too
  try under until up very way well whole without yet`.split(/\s+/),
);

/** Forms that the stemmer does not bring together. */
const PLAIN_FORM = new Map(
  `analysis:analyze bought:buy broke:break broken:break built:build children:child chosen:choose colour:color
  favourite:favorite found:find held:hold hidden:hide indices:index licence:license made:make paid:pay ran:run sent:send
  shown:show sold:sell spent:spend taken:take written:write wrote:write`
    .split(/\s+/)
    .map((pair) => pair.split(":") as [string, string]),
);
/** Words that it would take for `new`, `custom`, `set` and `generate`. */
const UNSTEMMED = /^(?:news|general|(customer|setting)s?)$/;
const BRITISH_S = /(?<=...[iy])s(?=(?:e[sdr]?|ing|ations?)$)/;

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

export const isVague = (word: string): boolean => VAGUE.has(word);

/** What `delete`, `deletes` and `deletion` have in common. */
export function stemOf(word: string): string {
  const [whole, singular] = UNSTEMMED.exec(word) ?? [];
  return singular ?? whole ?? stemmer(PLAIN_FORM.get(word) ?? word.replace(BRITISH_S, "z"));
}

/** The words of a URL or a file's path are the caller's data. Only its kind, site and extension tell of a tool. */
export function withoutAddresses(query: string): string {
  return query
    .replace(/\bhttps?:\/\/(?:www\.)?([\w.-]*?)(?:\.[a-z]+)?(?![\w.-])[!-~]*/gi, " url $1 ")
    .replace(/(?<![\w/])[~.]*\/[\w./-]+\.([a-z]\w*)/gi, " path $1 ");
}
