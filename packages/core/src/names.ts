import { YardError } from "./errors.js";
import { sha256 } from "./hash.js";

/** How the tools and prompts of many servers are named. */
export interface NamingOptions {
  /** Goes before every name. Default: `mcp__`. */
  namePrefix?: string;
  /** Default: 64, the most that model APIs take. */
  maxNameLength?: number;
}

const HASH_LENGTH = 8;
const ENDS_LIKE_A_HASH = /_[\da-f]{8}$/;
/** With no `__` in it and no `_` at its end, a server's name ends at the first `__`. */
const PLAIN_SERVER = /^_?[A-Za-z\d-]+(_[A-Za-z\d-]+)*$/;
const PLAIN_ITEM = /^[\w-]+$/;

/** A name with only the characters that model APIs take, as agents write it too. Two may come out alike. */
export function legalName(name: string): string {
  return name.replace(/[^\w-]/g, "_");
}

/** A server's name, and its own name for a tool or a prompt. */
export type Pair = readonly [server: string, item: string];

/** Gives tools and prompts names that every model API accepts. */
export class Namer {
  readonly #prefix: string;
  readonly #maxLength: number;

  constructor({ namePrefix = "mcp__", maxNameLength = 64 }: NamingOptions) {
    if (!/^[\w-]*$/.test(namePrefix) || !(maxNameLength - namePrefix.length >= 20)) {
      const rule =
        'The prefix of names takes only letters, digits, "_" and "-", and must leave 20 characters';
      throw new YardError("OPTION_INVALID", rule);
    }
    this.#prefix = namePrefix;
    this.#maxLength = maxNameLength;
  }

  /** Why the pair cannot be joined as it is, if it cannot. */
  obstacle([server, item]: Pair): string | undefined {
    if (!PLAIN_SERVER.test(server)) return "its server's name is not legal or not unambiguous in a tool name";
    if (!PLAIN_ITEM.test(item)) return "it has characters that model APIs refuse";
    if (this.#prefix.length + server.length + 2 + item.length > this.#maxLength)
      return `the whole name would be over ${this.#maxLength} characters`;
    return ENDS_LIKE_A_HASH.test(item) ? "it ends like a shortened name" : undefined;
  }

  /** The name of one pair, unless its hash collides with another's. */
  name(pair: Pair): string {
    return this.obstacle(pair) ? this.#hashed(pair, 0) : `${this.#prefix}${pair[0]}__${pair[1]}`;
  }

  /**
   * A different name for each of the distinct pairs. A name depends on its pair alone, so that it stays
   * when servers come and go, unless two hashes collide.
   */
  nameAll(pairs: readonly Pair[]): string[] {
    const names = pairs.map((pair) => this.name(pair));
    for (let round = 1; new Set(names).size < names.length; round++) {
      // Every holder moves, so that a permission saved for the contested name reaches none of them.
      const holders = new Map<string, number>();
      for (const name of names) holders.set(name, (holders.get(name) ?? 0) + 1);
      pairs.forEach((pair, index) => {
        if (holders.get(names[index] as string) !== 1) names[index] = this.#hashed(pair, round);
      });
    }
    return names;
  }

  /** What the names of a server's items begin with, unless those of one of the `others` could too. */
  prefixOf(server: string, others: readonly string[]): string | undefined {
    const mayBeCutToIt = server.length >= Math.floor(this.#room / 3);
    const isRival = (other: string) =>
      other !== server && `${legalName(other)}__`.startsWith(mayBeCutToIt ? server : `${server}__`);
    return PLAIN_SERVER.test(server) && !others.some(isRival) ? `${this.#prefix}${server}__` : undefined;
  }

  /** Whether the name could be given to something of that server. Only the table says whether it is. */
  mayBeOf(server: string, name: string): boolean {
    if (name.startsWith(`${this.#prefix}${server}__`)) return true;
    const shortest = legalName(server).slice(0, Math.floor(this.#room / 3));
    return ENDS_LIKE_A_HASH.test(name) && name.startsWith(this.#prefix + shortest);
  }

  /** What a shortened name leaves for its two parts. */
  get #room(): number {
    return this.#maxLength - this.#prefix.length - "___".length - HASH_LENGTH;
  }

  #hashed(pair: Pair, round: number): string {
    const [server, item, room] = [legalName(pair[0]), legalName(pair[1]), this.#room];
    const shortServer = server.slice(0, Math.max(room - item.length, Math.floor(room / 3)));
    const hash = sha256(JSON.stringify([...pair, round])).slice(0, HASH_LENGTH);
    return `${this.#prefix}${shortServer}__${item.slice(0, room - shortServer.length)}_${hash}`;
  }
}

/**
 * `*` is any run of characters, and `?` is any one. Not a regular expression, whose backtracking a server
 * could feed with a long name.
 */
export function matchesPattern(pattern: string, name: string): boolean {
  let [inPattern, inName, lastStar, resumeAt] = [0, 0, -1, 0];
  while (inName < name.length) {
    if (pattern[inPattern] === "*") [lastStar, resumeAt] = [inPattern++, inName];
    else if (pattern[inPattern] === "?" || pattern[inPattern] === name[inName]) {
      inPattern++;
      inName++;
    } else if (lastStar < 0) return false;
    else [inPattern, inName] = [lastStar + 1, ++resumeAt];
  }
  while (pattern[inPattern] === "*") inPattern++;
  return inPattern === pattern.length;
}
