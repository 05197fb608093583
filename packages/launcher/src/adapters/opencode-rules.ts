// In opencode the last rule that matches wins, and ours come last. So they must leave out whatever the user denies.
import { isRecord } from "@mcpyard/core";
import { legalName } from "@mcpyard/core/names";
import { matchesPattern } from "@mcpyard/policy";
import type { AgentRequest } from "./adapter.js";
import { legalGlob, type Table, tableAt } from "./fields.js";

export function rulesOf({ permission }: Table): Table {
  return typeof permission === "string" ? { "*": permission } : tableAt(permission);
}

/** The rules that approve our servers' tools in advance, as far as no layer of config denies them. */
export function allowRules({ servers, kept, warn }: AgentRequest, layers: readonly Table[]): Table {
  const denied = layers.flatMap(deniedIn);
  const prefixes = [...servers, ...kept].map(({ name }) => `${legalName(name)}_`);
  const rules: Table = {};
  for (const { name, allow, knownTools } of servers.filter((server) => server.allow.length > 0)) {
    const prefix = `${legalName(name)}_`;
    // `db_*` would approve the tools of a server named `db_admin` too.
    const rivals = prefixes
      .filter((other) => other !== prefix && other.startsWith(prefix))
      .map((other) => `${other}*`);
    const known = knownTools.map((tool) => prefix + legalName(tool));
    for (const glob of allow.map((tool) => prefix + legalGlob(tool))) {
      const isWhole = !glob.includes("*");
      const mustSpellOut = !isWhole && [...denied, ...rivals].some((other) => mayOverlap(glob, other));
      if (mustSpellOut && known.length === 0)
        warn(
          `allowTools: ${glob} is not approved in advance, since it may cover a denied tool and none of "${name}" is known yet`,
        );
      for (const rule of mustSpellOut ? known.filter((tool) => matchesPattern(glob, tool)) : [glob]) {
        if (rule.includes("*") || !denied.some((pattern) => matchesPattern(pattern, rule)))
          rules[rule] = "allow";
      }
    }
  }
  return rules;
}

function deniedIn(config: Table): string[] {
  const denies = (action: unknown) =>
    action === "deny" || (isRecord(action) && Object.values(action).includes("deny"));
  return [
    ...Object.entries(rulesOf(config)).flatMap(([pattern, action]) => (denies(action) ? pattern : [])),
    ...Object.entries(tableAt(config, "tools")).flatMap(([pattern, isOn]) => (isOn === false ? pattern : [])),
    // opencode lets a last " *" match nothing, the space included.
  ].map((pattern) => pattern.replace(/ \*$/, ""));
}

/** False only if no name can match both. */
function mayOverlap(glob: string, other: string): boolean {
  if (!/[*?]/.test(other)) return matchesPattern(glob, other);
  const [a = "", b = ""] = [glob, other].map((pattern) => pattern.replace(/[*?].*/s, ""));
  return a.startsWith(b) || b.startsWith(a);
}
