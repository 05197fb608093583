/** A command line up to the cursor, without its quoting. Nothing in it is expanded. */
export interface Line {
  readonly before: readonly string[];
  /** The word at the cursor, as far as it is typed. */
  readonly current: string;
  /** The quote that is open at the cursor. */
  readonly quote: "'" | '"' | undefined;
}

/** A word that could stand at the cursor. */
export interface Suggestion {
  readonly value: string;
  readonly about?: string | undefined;
}

/** The words that could, or `files` for the shell to find. */
export type Suggestions = readonly Suggestion[] | "files";

const PIECE = /(\s+)|\\(.?)|'([^']*)('?)|"((?:[^"\\]|\\.?)*)("?)|[^\s\\'"]+/gs;

export function splitLine(text: string): Line {
  const before: string[] = [];
  let current = "";
  let quote: Line["quote"];
  for (const [piece, space, escaped, single, singleEnd, double, doubleEnd] of text
    .trimStart()
    .matchAll(PIECE)) {
    quote = singleEnd === "" ? "'" : doubleEnd === "" ? '"' : undefined;
    if (space) before.push(current);
    current = space ? "" : current + (escaped ?? single ?? double?.replace(/\\([$`"\\]|$)/g, "$1") ?? piece);
  }
  return { before, current, quote };
}
