// JSON that keeps every number as it was written. `JSON.parse` rounds an id past 2^53, and Node 20 has no
// `JSON.rawJSON`. Few texts hold such a number, so the usual path is the built-in one and a quick look.
import { setOwn } from "./json.js";

const NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?$/;
/** Every number that may not be written back as it is, and whatever looks like one inside a string. */
const SUSPECT = /(?:^|[:,[])\s*(-?\d+[.eE][\d.eE+-]*|-?\d{16,}|-0)/g;
/** A double needs no more digits than these to be told from its neighbours. */
const DOUBLE_DIGITS = 17;

/** Numbers pass the built-in functions as strings that begin with this, which no peer ever sees. */
let mark = "";
const currentMark = () => (mark ||= `${crypto.randomUUID()}:`);
/** Set while `stringifyExact` runs. */
let writing: { hasMarked: boolean } | undefined;

/** A number that a JavaScript number cannot hold, such as a 64-bit id. `text` has its digits. */
export class ExactNumber {
  readonly text: string;

  constructor(text: string) {
    if (!NUMBER.test(text)) throw new SyntaxError("Not a JSON number");
    this.text = text;
  }

  /** The nearest JavaScript number. */
  valueOf(): number {
    return Number(this.text);
  }

  toString(): string {
    return this.text;
  }

  /** Only `stringifyExact` writes the digits. `JSON.stringify` writes the nearest number. */
  toJSON(): number | string {
    if (!writing) return this.valueOf();
    writing.hasMarked = true;
    return currentMark() + this.text;
  }
}

/**
 * `JSON.parse`, except that a number which it would change becomes an `ExactNumber`. One that is only spelt
 * in another way, such as `1.0`, stays a number, and its object or list remembers the spelling.
 */
export function parseExact(text: string): unknown {
  const value = JSON.parse(text);
  SUSPECT.lastIndex = 0;
  for (let found = SUSPECT.exec(text); found; found = SUSPECT.exec(text)) {
    if (isRespelt(found[1] as string)) {
      const marked = markNumbers(text);
      return marked === text ? value : revive([JSON.parse(marked)])[0];
    }
  }
  return value;
}

/** `JSON.stringify`, with the numbers of `parseExact` as they were written. */
export function stringifyExact(value: unknown, indent?: number): string {
  const [outer, own] = [writing, { hasMarked: false }];
  writing = own;
  try {
    const text = JSON.stringify(value, undefined, indent);
    return own.hasMarked ? text.replace(new RegExp(`"${mark}([^"]+)"`, "g"), "$1") : text;
  } finally {
    writing = outer;
  }
}

/** An object or list of `parseExact`, fit to be taken apart: a number such as `1.0` is an `ExactNumber` in it. */
export function withSpellings<T extends object>(holder: T): T {
  const { toJSON } = holder as Holder;
  if (typeof toJSON !== "function") return holder;
  const outer = writing;
  writing = { hasMarked: false };
  try {
    return toJSON.call(holder);
  } finally {
    writing = outer;
  }
}

/** A copy with ordinary numbers only, for a validator. */
export function withPlainNumbers<T>(value: T): T {
  return JSON.parse(JSON.stringify(value));
}

const isRespelt = (token: string) => `${Number(token)}` !== token;

function fitsDouble(token: string): boolean {
  const value = Number(token);
  if (!/[.eE]/.test(token)) return Number.isSafeInteger(value);
  const digits = token.replace(/[eE].*|[-.]/g, "");
  const first = digits.search(/[1-9]/);
  let last = digits.length - 1;
  while (digits[last] === "0") last--;
  return first === -1 || (last - first < DOUBLE_DIGITS && Number.isFinite(value) && value !== 0);
}

/** The same valid JSON, with a marked string for each number that would not be written back as it is. */
function markNumbers(text: string): string {
  const next = /"|-?\d[\d.eE+-]*/g;
  let marked = "";
  let copied = 0;
  for (let found = next.exec(text); found; found = next.exec(text)) {
    const [token] = found;
    if (token === '"') next.lastIndex = endOfString(text, found.index);
    else if (isRespelt(token)) {
      marked += `${text.slice(copied, found.index)}"${currentMark()}${token}"`;
      copied = next.lastIndex;
    }
  }
  return copied === 0 ? text : marked + text.slice(copied);
}

/** By hand, since a pattern would overflow its stack on a long string with many escapes. */
function endOfString(text: string, opening: number): number {
  for (let quote = text.indexOf('"', opening + 1); ; quote = text.indexOf('"', quote + 1)) {
    let slashes = 0;
    while (text[quote - slashes - 1] === "\\") slashes++;
    if (slashes % 2 === 0) return quote + 1;
  }
}

type Holder = Record<string, unknown>;

function revive(root: unknown[]): unknown[] {
  const holders = [root as unknown as Holder];
  for (let holder = holders.pop(); holder; holder = holders.pop()) {
    let spellings: [string, string][] | undefined;
    for (const key of Object.keys(holder)) {
      const item = holder[key];
      if (typeof item === "object" && item !== null) holders.push(item as Holder);
      if (typeof item !== "string" || !item.startsWith(mark)) continue;
      const token = item.slice(mark.length);
      const isPlain = fitsDouble(token) && !Object.hasOwn(holder, "toJSON");
      setOwn<unknown>(holder, key, isPlain ? Number(token) : new ExactNumber(token));
      if (!isPlain) continue;
      spellings ??= [];
      spellings.push([key, token]);
    }
    if (spellings) rememberSpellings(holder, spellings);
  }
  return root;
}

function rememberSpellings(holder: Holder, spellings: [key: string, token: string][]): void {
  function toJSON(): unknown {
    if (!writing) return holder;
    const copy = (Array.isArray(holder) ? [...holder] : { ...holder }) as Holder;
    for (const [key, token] of spellings)
      if (Object.is(copy[key], Number(token))) setOwn<unknown>(copy, key, new ExactNumber(token));
    return copy;
  }
  Object.defineProperty(holder, "toJSON", { value: toJSON, writable: true, configurable: true });
}
