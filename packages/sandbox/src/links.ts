import { readlinkSync } from "node:fs";
import { join } from "node:path";
import { quietly } from "@mcpyard/core";

/** As in Linux, where more count as a circle. */
const MOST_LINKS = 40;

/** Every link that is followed on the way to a path. */
export function linksTo(path: string, most = MOST_LINKS): [link: string, target: string][] {
  let reached = "/";
  const steps = most > 0 ? path.split("/") : [];
  for (const [index, step] of steps.entries()) {
    const next = join(reached, step);
    const target = quietly(() => readlinkSync(next));
    if (target === undefined) {
      reached = next;
      continue;
    }
    // Not resolved as text, since `..` after another link leads to the parent of that link's target.
    const rest = [...(target.startsWith("/") ? [] : [reached]), target, ...steps.slice(index + 1)];
    return [[next, target], ...linksTo(rest.join("/"), most - 1)];
  }
  return [];
}
