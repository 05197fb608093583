import type { Logger } from "@mcpyard/core";
import type { YardServer } from "@mcpyard/server-kit";
import { difference } from "./catalogue.js";
import { uriOf } from "./files.js";
import type { Update } from "./library.js";

const MAX_WARNINGS = 20;

/** Tells clients what a scan has changed. */
export function announce({ before, after }: Update, changed: YardServer["changed"], startedAt: number): void {
  if (!before) {
    // A client can subscribe, and a file can be edited, before the first scan.
    const edited = [...after.files.values()].filter(({ modifiedAt }) => modifiedAt > startedAt);
    for (const { path } of edited) changed.resource(uriOf(path));
    if (edited.length > 0) changed.resources();
    return;
  }
  const files = difference(before.files, after.files);
  for (const path of Object.values(files).flat()) changed.resource(uriOf(path));
  const relabelled = difference(before.skills, after.skills).changed.some((slug) => {
    const [was, is] = [before.skills.get(slug), after.skills.get(slug)];
    return (["name", "title", "description"] as const).some((key) => was?.[key] !== is?.[key]);
  });
  if (relabelled || files.added.length + files.removed.length > 0) changed.resources();
  if (Object.values(difference(before.prompts, after.prompts)).flat().length > 0) changed.prompts();
}

/** Logs each problem once, when it appears. */
export function warnOfProblems({ before, after }: Update, logger: Logger): void {
  const line = ({ path, message }: { path: string; message: string }) => `${path}: ${message}`;
  const known = new Set(before?.problems.map(line));
  const fresh = [...new Set(after.problems.map(line))].filter((problem) => !known.has(problem));
  for (const problem of fresh.slice(0, MAX_WARNINGS)) logger.warn(problem);
  if (fresh.length > MAX_WARNINGS) logger.warn(`${fresh.length - MAX_WARNINGS} more problems with skills`);
}
