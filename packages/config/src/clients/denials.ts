import { matchesPattern } from "@mcpyard/core/names";
import type { ServerDefinition } from "../entry/schema.js";

/** A client's rules for one server's tools, as our filters. */
export interface Denials {
  readonly includeTools?: readonly string[] | undefined;
  readonly excludeTools: readonly string[];
  /** Present if the filters also hide what the client allows, at times or always: the part of them that does not. */
  readonly certain?: Denials | undefined;
}

export const NO_DENIALS: Denials = { excludeTools: [] };

/** `tool` may hold `*` and `?`. */
export interface ToolRule {
  readonly tool: string;
  readonly isDenied: boolean;
}

const isPattern = (tool: string) => /[*?]/.test(tool);

/** Filters that hide at least what a list of rules denies, where the last rule that matches wins. */
export function denialsOf(rules: readonly ToolRule[]): Denials {
  let included: string[] | undefined;
  let excluded: string[] = [];
  let areTooWide = false;
  for (const { tool, isDenied } of rules) {
    if (/^\*+$/.test(tool)) [included, excluded, areTooWide] = [isDenied ? [] : undefined, [], false];
    else if (isDenied) excluded.push(tool);
    else {
      included?.push(tool);
      excluded = excluded.filter(
        (denied) => denied !== tool && (isPattern(denied) || !matchesPattern(tool, denied)),
      );
      // No filter can make an exception to a pattern.
      areTooWide ||= excluded.some((denied) => isPattern(denied) && mayOverlap(denied, tool));
    }
  }
  return { includeTools: included, excludeTools: excluded, certain: areTooWide ? NO_DENIALS : undefined };
}

/** What a pattern asks of the rest of a name that starts with `prefix`: `*_drop` after `db_` gives `*_drop` and `drop`. */
export function patternsAfter(prefix: string, pattern: string): string[] {
  const pastStars = (at: number): number[] => (pattern[at] === "*" ? [at, at + 1] : [at]);
  pattern = pattern.replace(/\*+/g, "*");
  let places = [0];
  for (const letter of prefix) {
    const next = places
      .flatMap(pastStars)
      .flatMap((at) =>
        pattern[at] === "*" ? at : pattern[at] === "?" || pattern[at] === letter ? at + 1 : [],
      );
    places = [...new Set(next)];
  }
  return places.map((at) => pattern.slice(at));
}

function mayOverlap(pattern: string, other: string): boolean {
  return isPattern(other)
    ? patternsAfter(other.split(/[*?]/)[0] ?? "", pattern).length > 0
    : matchesPattern(pattern, other);
}

/** A definition that also hides what the client denies. */
export function withDenials(definition: ServerDefinition, denials: Denials | undefined): ServerDefinition {
  if (!denials) return definition;
  const { includeTools: own } = definition;
  const allowed = denials.includeTools;
  const includeTools =
    own && allowed
      ? own.filter((tool) => allowed.some((pattern) => matchesPattern(pattern, tool)))
      : (own ?? allowed);
  const excludeTools = [...new Set([...(definition.excludeTools ?? []), ...denials.excludeTools])];
  return {
    ...definition,
    ...(includeTools && { includeTools: [...includeTools] }),
    ...(excludeTools.length > 0 && { excludeTools }),
  };
}
