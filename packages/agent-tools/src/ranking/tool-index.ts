// Ranks by BM25F. A word of the query counts once for each tool, through the best of the terms that may stand for it.
import type { YardTool } from "@mcpyard/client";
import { editDistance, isRecord } from "@mcpyard/core";
import { synonymsOf } from "./synonyms.js";
import { isFiller, isUnspaced, isVague, stemOf, withoutAddresses, wordsOf } from "./words.js";

const MAX_QUERY = { characters: 1_000, words: 32 };
/** The start of a text says what a tool is for. The rest would only swell the index. */
const INDEXED_LENGTH = 1_000;
const SATURATION = 1;
const LENGTH_EFFECT = 0.75;
/** What a term is worth beside the word that was typed. */
const WORTH = { phrase: 0.9, synonym: 0.7, lookalike: 0.5, part: 0.4 };
/** How much a word such as "another" counts. */
const VAGUE_WEIGHT = 0.6;
/** How far a term counts as common because its synonyms are. Few tools say "show", but most say "get". */
const SYNONYM_PULL = 0.3;
/** The gain for a tool whose whole name is in the query. */
const NAME_GAIN = 0.6;
/** The share that a tool gets of its server's best score, since a task's tools tend to sit together. */
const SERVER_SHARE = 0.1;

const FIELDS: [weight: number, textOf: (tool: YardTool) => unknown][] = [
  [2.5, ({ tool }) => tool],
  [2.5, ({ server }) => server],
  [1, ({ title, annotations }) => title ?? annotations?.title],
  [1.5, ({ description }) => /^.*?(?=\.\s|[\n。]|$)/.exec(start(description).trimStart())?.[0]],
  [0.7, ({ description }) => description],
  [0.45, parametersOf],
];

function start(text: unknown): string {
  return typeof text === "string" ? text.slice(0, INDEXED_LENGTH) : "";
}

function parametersOf({ inputSchema }: YardTool): string {
  let text = "";
  for (const [name, schema] of Object.entries(inputSchema.properties ?? {})) {
    const { description, enum: choices } = isRecord(schema) ? schema : {};
    const named = Array.isArray(choices) ? choices.slice(0, 20).map(start).join(" ") : "";
    text += `${name} ${named} ${start(description).slice(0, 100)} `;
    if (text.length > INDEXED_LENGTH) break;
  }
  return text;
}

/** One word of a query. */
interface Reading {
  weight: number;
  /** The stems that may stand for it, and their worth. A phrase has a space in it. */
  terms: Map<string, number>;
}

/** Finds tools by a few words, or by a sentence. */
export class ToolIndex {
  readonly #tools: readonly YardTool[];
  /** For each stem, how much it weighs in each tool that has it. */
  readonly #postings = new Map<string, Map<number, number>>();
  readonly #stems = new Map<string, string>();
  /** Splitting text into words is most of the work of indexing, and the same pieces come again and again. */
  readonly #stemsOfPiece = new Map<string, string[]>();
  readonly #names: string[][];

  constructor(tools: readonly YardTool[]) {
    this.#tools = tools;
    this.#names = tools.map(({ tool }) => this.#stemsIn(tool).filter((stem) => !isFiller(stem)));
    for (const [weight, textOf] of FIELDS) {
      const texts = tools.map((tool) => this.#stemsIn(textOf(tool)));
      const usual =
        texts.reduce((sum, { length }) => sum + length, 0) / texts.filter(({ length }) => length).length;
      for (const [at, stems] of texts.entries()) {
        const each = weight / (1 - LENGTH_EFFECT + (LENGTH_EFFECT * stems.length) / usual);
        for (const stem of stems) {
          const weights = this.#postings.get(stem) ?? new Map<number, number>();
          if (weights.size === 0) this.#postings.set(stem, weights);
          weights.set(at, (weights.get(at) ?? 0) + each);
        }
      }
    }
    this.#stemsOfPiece.clear();
  }

  /** The tools that match, the best first. A query with no word matches all. */
  search(query: string): YardTool[] {
    const readings = this.#read(query);
    if (readings.length === 0) return [...this.#tools];
    const scores = new Map<number, number>();
    const asked = new Map<string, number>();
    for (const { weight, terms } of readings) {
      for (const [at, score] of this.#match(terms)) scores.set(at, (scores.get(at) ?? 0) + weight * score);
      for (const [term, worth] of terms)
        for (const stem of term.split(" ")) asked.set(stem, Math.max(worth, asked.get(stem) ?? 0));
    }
    const bestOf = new Map<string, number>();
    const found = Array.from(scores, ([at, sum]) => {
      const [tool, name] = [this.#tools[at] as YardTool, this.#names[at] as string[]];
      const covered = name.reduce((share, stem) => share + (asked.get(stem) ?? 0) / name.length, 0);
      const score = sum * (1 + NAME_GAIN * covered);
      bestOf.set(tool.server, Math.max(score, bestOf.get(tool.server) ?? 0));
      return { tool, score };
    });
    for (const one of found) one.score += SERVER_SHARE * (bestOf.get(one.tool.server) as number);
    const isNamed = ({ name, tool }: YardTool) => name === query.trim() || tool === query.trim();
    const ranked = found.sort((a, b) => b.score - a.score).map(({ tool }) => tool);
    return [...new Set([...this.#tools.filter(isNamed), ...ranked])];
  }

  #stemsIn(text: unknown): string[] {
    const stems: string[] = [];
    for (const piece of start(text).split(/[\s_]+/)) {
      let its = this.#stemsOfPiece.get(piece);
      if (!its) {
        its = wordsOf(piece).map((word) => this.#stemOf(word));
        this.#stemsOfPiece.set(piece, its);
      }
      for (const stem of its) stems.push(stem);
    }
    return stems;
  }

  #stemOf(word: string): string {
    if (!this.#stems.has(word)) this.#stems.set(word, stemOf(word));
    return this.#stems.get(word) as string;
  }

  #read(query: string): Reading[] {
    const words = wordsOf(withoutAddresses(query.slice(0, MAX_QUERY.characters)));
    const hasOthers = !words.every(isFiller);
    const readings = new Map<string, Reading>();
    for (const [at, word] of words.entries()) {
      const [stem, next = ""] = [stemOf(word), words[at + 1]];
      if (readings.has(stem) || readings.size === MAX_QUERY.words || (hasOthers && isFiller(word))) continue;
      const [synonyms, ofPhrase] = [synonymsOf(stem), synonymsOf(`${stem} ${stemOf(next)}`)];
      const isKnown = this.#postings.has(stem) || synonyms.length + ofPhrase.length > 0;
      const terms = new Map([
        ...this.#resembling(word, stem, isKnown),
        ...synonyms.map((synonym) => [synonym, WORTH.synonym] as const),
        ...ofPhrase.map((synonym) => [synonym, WORTH.phrase] as const),
        // "Check out" for `checkout`.
        [stemOf(word + next), 1],
        [stem, 1],
      ]);
      readings.set(stem, { terms, weight: isVague(word) ? VAGUE_WEIGHT : 1 });
    }
    return [...readings.values()];
  }

  /** Stems of compounds that hold the word. For an unknown word, also of its typos and of its forms in any language. */
  #resembling(word: string, stem: string, isKnown: boolean): [string, number][] {
    const found: [string, number][] = [];
    const slips = isKnown || word.length < 4 ? 0 : word.length < 8 ? 1 : 2;
    const isLong = stem.length >= (isKnown ? 4 : 3) || isUnspaced(stem);
    for (const [other, itsStem] of this.#stems) {
      if (slips && isSlipOf(word, other, slips)) found.push([itsStem, WORTH.lookalike]);
      else if (isLong && (other.startsWith(stem) || itsStem.endsWith(stem)))
        found.push([itsStem, WORTH.part]);
      else if (!isKnown && other.length > 3 && word.startsWith(other)) found.push([itsStem, WORTH.part]);
    }
    return found.sort((a, b) => a[1] - b[1]);
  }

  #match(terms: Reading["terms"]): Map<number, number> {
    const best = new Map<number, number>();
    const all = Array.from(terms, ([term, worth]) => ({ worth, having: this.#having(term) }));
    const countFrom = (least: number) => {
      const sum = all.reduce((count, { worth, having }) => count + (worth >= least ? having.size : 0), 0);
      return Math.min(sum, this.#tools.length);
    };
    const [typed, inAnyWords] = [countFrom(1), countFrom(WORTH.synonym)];
    for (const { worth, having } of all) {
      // A rare stand-in must not outweigh a common word that was typed.
      const own = worth === 1 ? having.size : Math.max(having.size, typed);
      const count = own ** (1 - SYNONYM_PULL) * Math.max(own, inAnyWords) ** SYNONYM_PULL;
      const rarity = Math.log(1 + (this.#tools.length - count + 0.5) / (count + 0.5));
      for (const [at, weight] of having)
        best.set(at, Math.max(best.get(at) ?? 0, (worth * rarity * weight) / (weight + SATURATION)));
    }
    return best;
  }

  /** For a phrase, the tools that have both of its stems. */
  #having(term: string): Map<number, number> {
    const [first = new Map(), second] = term.split(" ").map((stem) => this.#postings.get(stem) ?? new Map());
    return second ? new Map([...first].filter(([at]) => second.has(at))) : first;
  }
}

/** Two letters that have changed places are one slip. */
function isSlipOf(word: string, other: string, slips: number): boolean {
  if (Math.abs(word.length - other.length) > slips) return false;
  const distance = editDistance(word, other);
  return distance <= slips || (distance === 2 && `${[...word].sort()}` === `${[...other].sort()}`);
}
