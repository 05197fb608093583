// A restriction that is ignored fails open. So other clients' spellings are obeyed, and a near miss is a fault.
import { editDistance, isRecord, setOwn } from "@mcpyard/core";
import { isCommentKey } from "../comment-key.js";
import { EntryFault } from "./fault.js";

type Filter = "includeTools" | "excludeTools";

/** In lower case, with no `_` or `-`. */
const SPELLINGS = new Map<string, Filter>([
  ...[
    "exclude",
    "excluded",
    "disable",
    "disabled",
    "deny",
    "denied",
    "block",
    "blocked",
    "disallowed",
    "hidden",
    "ignore",
  ].map((word) => [`${word}tools`, "excludeTools"] as const),
  ...["include", "included", "enable", "enabled", "allow", "allowed"].map(
    (word) => [`${word}tools`, "includeTools"] as const,
  ),
]);

const PLAIN_KEY = /^(type|command|args|env|url|headers|cwd|timeout|disabled|enabled|description)$/;
const RESTRICTS = /exclu|inclu|den[yi]|block|disa[bl]|allow|only|filter|hid[de]|ignor|black|white/;
/** These list the tools that need no yes. They hide none. */
const APPROVES = /approv|always|trust|confirm/;

/** An entry's keys, with all of its tool filters under the two standard names. Throws an `EntryFault`. */
export function withStandardFilters(raw: Record<string, unknown>): Record<string, unknown> {
  if (Object.keys(raw).every((key) => PLAIN_KEY.test(key))) return raw;
  const fields: Record<string, unknown> = {};
  function add(filter: Filter, key: string, value: unknown): void {
    const names = typeof value === "string" ? value.split(/,(?![^{]*\})/).map((name) => name.trim()) : value;
    if (!Array.isArray(names) || names.some((name) => typeof name !== "string"))
      throw new EntryFault(`"${key}" must be a list of text, such as ["a", "b"]`, [key]);
    const earlier = fields[filter] as string[] | undefined;
    if (earlier && filter === "includeTools" && `${earlier}` !== `${names}`)
      throw new EntryFault(`"${key}" and another list of the tools to offer disagree; keep one`, [key]);
    fields[filter] = earlier ? [...new Set([...earlier, ...names])] : names;
  }

  for (const [key, value] of Object.entries(raw)) {
    if (value === null || value === undefined) continue;
    const word = key.toLowerCase().replace(/[-_\s]/g, "");
    const filter = isCommentKey(key) ? undefined : SPELLINGS.get(word);
    // GitHub Copilot's `tools` lists those to offer, and is mostly ["*"].
    const isToolList =
      key === "tools" && Array.isArray(value) && value.every((name) => typeof name === "string");
    if (filter) add(filter, key, value);
    else if (isToolList && value.length > 0 && !value.includes("*")) add("includeTools", key, value);
    else {
      assertNoNearMiss(key, word, value, raw);
      setOwn(fields, key, value);
    }
  }
  return fields;
}

function assertNoNearMiss(key: string, word: string, value: unknown, raw: Record<string, unknown>): void {
  if (PLAIN_KEY.test(key) || isCommentKey(key) || APPROVES.test(word) || key.length > 64) return;
  const isFilled = Array.isArray(value) ? value.length > 0 : isRecord(value) && Object.keys(value).length > 0;
  const inner = isRecord(value) ? Object.keys(value).join().toLowerCase() : "";
  const isFilter =
    [...SPELLINGS.keys()].some((spelling) => editDistance(word, spelling) <= 2) ||
    (isFilled && /^(exclude|include|deny|block|(deny|block|black|white|allow)list)[ds]?$/.test(word)) ||
    (isFilled &&
      word.includes("tool") &&
      (RESTRICTS.test(word) || (RESTRICTS.test(inner) && !APPROVES.test(inner))));
  if (isFilter)
    throw new EntryFault(
      `"${key}" looks like a tool filter, and is none; write "includeTools" or "excludeTools"`,
      [key],
    );
  const hasVerdicts = isRecord(value) && Object.values(value).some((one) => one === "deny" || one === "ask");
  const isPolicy =
    (word === "policy" && isRecord(value) && isFilled) ||
    (word === "sandbox" && (isRecord(value) || value === true)) ||
    (word === "tools" && hasVerdicts);
  if (isPolicy)
    throw new EntryFault(
      `"${key}" restricts nothing inside an entry; put it under the server's name in a "policy" beside "mcpServers"`,
      [key],
    );
  const isOff = (value === true || value === "true") && editDistance(word, "disabled") <= 2;
  const isNotOn = (value === false || value === "false") && editDistance(word, "enabled") <= 2;
  if ((isOff || isNotOn) && raw.disabled !== true)
    throw new EntryFault(`"${key}" looks like an off switch, and is none; write "disabled": true`, [key]);
}
