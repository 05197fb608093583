import {
  type Config,
  type InvalidEntry,
  isClaudeDesktop,
  type Problem,
  projectFile,
  SCOPES,
  type Scope,
  type ServerEntry,
} from "@mcpyard/config";
import { wasChosen } from "./approvals.js";
import type { Decision } from "./stores.js";

const standIns = new WeakSet<ServerEntry>();

/** Whether an entry only keeps the name of one that could not be read, or that has gone from its file. */
export function isStandIn(entry: ServerEntry): boolean {
  return standIns.has(entry);
}

/**
 * The entries, with an invalid one above each whose name may belong to an entry that cannot be seen.
 * `decisions` is absent when they could not be read.
 */
export function withStandIns(
  { project, entries, gaps }: Pick<Config, "project" | "entries" | "gaps">,
  decisions: readonly Decision[] | undefined,
): readonly ServerEntry[] {
  const chosen = new Set(decisions?.filter(wasChosen).map(({ name }) => name));
  for (const { scope, name } of entries) if (scope === "project") chosen.delete(name);
  if (gaps.length === 0 && chosen.size === 0) return entries;

  const rank = (scope: Scope) => SCOPES.indexOf(scope);
  const all = new Map<string, ServerEntry>();
  function keep(name: string, scope: Scope, problem: Problem): void {
    const entry: InvalidEntry = {
      name,
      scope,
      source: problem.source,
      path: [],
      line: () => problem.line,
      problem,
    };
    standIns.add(entry);
    if (!all.has(name)) all.set(name, entry);
  }
  for (const entry of entries) {
    const { name } = entry;
    const isAbove = (scope: Scope, source: string) =>
      source === entry.source ? rank(scope) < rank(entry.scope) : rank(scope) <= rank(entry.scope);
    const gap = gaps.find(
      ({ scope, problem, mayHold }) =>
        isAbove(scope, problem.source) &&
        (scope === "project" && decisions ? chosen.has(name) : mayHold(name)) &&
        // Claude Desktop's file ranks below Claude Code's, and a later `mcpConfig` above an earlier.
        (scope !== entry.scope || isClaudeDesktop(entry)),
    );
    if (gap) keep(name, gap.scope, gap.problem);
    else if (chosen.has(name) && rank(entry.scope) > rank("project")) {
      const message = "the entry that you approved is no longer here, and keeps its name until you remove it";
      keep(name, "project", { severity: "error", source: projectFile(project), message });
    }
  }
  // The sort is stable, so a stand-in comes first in its scope.
  return [...all.values(), ...entries].sort((a, b) => rank(a.scope) - rank(b.scope));
}
