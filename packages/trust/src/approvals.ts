import { entryDigest, parseEntry, type ValidEntry } from "@mcpyard/config";
import { quietly } from "@mcpyard/core";
import type { Decision } from "./stores.js";

/** How many earlier definitions of one entry stay approved. */
const MAX_EARLIER = 64;

/** Whether a decision lets this definition run in a clone of that origin. */
export function covers(decision: Decision | undefined, entry: ValidEntry, origin: () => string): boolean {
  if (decision?.verdict !== "approved") return false;
  if (decision.origin !== undefined && decision.origin !== origin()) return false;
  const digest = entry.digest();
  return decision.digest === digest || decision.earlier?.includes(digest) || digestToday(decision) === digest;
}

/** Whether the user has ever let an entry of this name run here. The name then stands for it. */
export function wasChosen(decision: Decision | undefined): boolean {
  return decision?.verdict === "approved" || decision?.wasApproved === true;
}

/** The decision that follows `before`. An approval keeps the earlier ones for the same origin, and a rejection ends them. */
export function succeed(before: Decision | undefined, next: Decision): Decision {
  if (next.verdict === "rejected") return wasChosen(before) ? { ...next, wasApproved: true } : next;
  if (before?.verdict !== "approved" || (before.origin ?? next.origin) !== next.origin) return next;
  const digests = new Set([digestToday(before), before.digest, ...(before.earlier ?? [])]);
  const earlier = [...digests].filter(
    (digest): digest is string => Boolean(digest) && digest !== next.digest,
  );
  return earlier.length > 0 ? { ...next, earlier: earlier.slice(0, MAX_EARLIER) } : next;
}

/** A digest is of the standard shape, so it moves when a release comes to understand another spelling. */
function digestToday({ entry }: Decision): string | undefined {
  return quietly(() => entryDigest(parseEntry(entry)));
}
