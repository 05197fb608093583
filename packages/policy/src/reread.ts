import { parseDocument } from "@mcpyard/config";
import { quietly } from "@mcpyard/core";
import { joinSources, type PolicyReading, type PolicySource } from "./read.js";

/** Whatever in a file's text can make a policy stricter. */
const RESTRICTIONS = /"[^"\n]*"\s*:\s*\W?(?:deny|ask)\b|\b(?:policy|sandbox|deny|ask)\b/gi;

/**
 * What a running process goes by, once it has read the files again. A file that is blank, gone or no
 * longer parses keeps its last good layers, so that a save in progress lifts no rule and stops no call.
 * If the broken text may hold a new restriction, that cannot be applied, and so calls do stop.
 */
export function keepLastGood(
  last: PolicyReading,
  next: PolicyReading,
  { acceptsGone }: { acceptsGone: boolean },
): { reading: PolicyReading; keptGone: boolean } {
  let keptGone = false;
  const sources = next.sources.map((source, index): PolicySource => {
    const before = last.sources[index];
    if (!before || !next.files.includes(source.source)) return source;
    // There has been no good reading to keep.
    if (before.problems.length > 0 && !before.isKept) return source;
    // It cannot be opened just now.
    if (source.problems.length > 0 && source.text === undefined) return before;
    if (source.problems.length > 0 && !source.syntaxFault)
      return { ...before, isKept: true, problems: source.problems };
    if (before.layers.length === 0 && !before.servers && source.problems.length === 0) return source;
    if (source.text === undefined) {
      keptGone ||= !acceptsGone;
      return acceptsGone ? source : before;
    }
    // For as long as it stays blank, since its servers go on running too.
    if (source.text.trim() === "") return before;
    if (parses(source)) return source;
    const problems = addsRestrictions(before.text ?? "", source.text) ? source.problems : [];
    return { ...before, isKept: true, problems };
  });
  return { reading: joinSources(next, sources), keptGone };
}

function parses({ source, text = "", layers, syntaxFault }: PolicySource): boolean {
  return !syntaxFault && (layers.length > 0 || quietly(() => parseDocument(text, source)) !== undefined);
}

function addsRestrictions(before: string, after: string): boolean {
  const unmatched = new Map<string, number>();
  for (const found of before.match(RESTRICTIONS) ?? []) unmatched.set(found, (unmatched.get(found) ?? 0) + 1);
  return (after.match(RESTRICTIONS) ?? []).some((found) => {
    const left = unmatched.get(found) ?? 0;
    unmatched.set(found, left - 1);
    return left <= 0;
  });
}
