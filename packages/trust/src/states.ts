import type { InvalidEntry, ServerEntry, ValidEntry } from "@mcpyard/config";
import type { Decision, Switch } from "./stores.js";

export type EntryState =
  | { readonly state: "enabled" | "disabled" | "pending" | "rejected"; readonly entry: ValidEntry }
  | { readonly state: "shadowed"; readonly entry: ValidEntry; readonly by: ValidEntry }
  | { readonly state: "invalid"; readonly entry: InvalidEntry };

/** One project's choices. `switches` is absent when they could not be read, and then all is off. */
export interface Choices {
  readonly decisions: readonly Decision[];
  readonly switches: readonly Switch[] | undefined;
}

/** Applies precedence, the gate and the off switches to entries that come highest first. */
export function decideStates(entries: readonly ServerEntry[], choices: Choices): EntryState[] {
  const decisions = new Map(choices.decisions.map((decision) => [decision.name, decision]));
  const isOn = switchReader(choices.switches);
  const winners = new Map<string, ValidEntry>();
  return entries.map((entry): EntryState => {
    if (entry.problem) return { state: "invalid", entry };
    const by = winners.get(entry.name);
    if (by) return { state: "shadowed", entry, by };
    if (entry.scope === "project") {
      const decision = decisions.get(entry.name);
      if (decision?.verdict === "rejected") return { state: "rejected", entry };
      if (!decision || decision.digest !== entry.digest()) return { state: "pending", entry };
    }
    winners.set(entry.name, entry);
    return { state: isOn(entry) ? "enabled" : "disabled", entry };
  });
}

/** A choice for this project beats one for all projects, which beats the entry's own. */
export function switchReader(switches: readonly Switch[] | undefined): (entry: ValidEntry) => boolean {
  if (!switches) return (entry) => entry.scope === "cli" && !entry.definition.disabled;
  const generalFirst = switches.toSorted((a, b) => Number(Boolean(a.project)) - Number(Boolean(b.project)));
  const chosen = new Map(generalFirst.map(({ scope, name, on }) => [`${scope}:${name}`, on]));
  return (entry) =>
    chosen.get(`${entry.scope}:${entry.name}`) ?? !(entry.definition.disabled || entry.switchedOff);
}
