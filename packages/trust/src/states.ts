import type { InvalidEntry, ServerEntry, ValidEntry } from "@mcpyard/config";
import { covers, wasChosen } from "./approvals.js";
import type { Decision, Switch } from "./stores.js";

export type EntryState =
  | { readonly state: "enabled" | "disabled" | "pending" | "rejected"; readonly entry: ValidEntry }
  | { readonly state: "shadowed"; readonly entry: ValidEntry; readonly by: ServerEntry }
  | { readonly state: "invalid"; readonly entry: InvalidEntry };

/** One project's choices. Each list is absent when it could not be read, and then nothing is approved, or on. */
export interface Choices {
  readonly decisions: readonly Decision[] | undefined;
  readonly switches: readonly Switch[] | undefined;
  /** The repository's origin. */
  origin(): string;
}

/**
 * Applies precedence, the gate and the off switches to entries that come highest first. The first entry
 * keeps a name even if it cannot run. Only a project's that was never approved lets a lower one have it.
 */
export function decideStates(entries: readonly ServerEntry[], choices: Choices): EntryState[] {
  const decisions = new Map(choices.decisions?.map((decision) => [decision.name, decision]));
  const isOn = switchReader(choices.switches);
  const holders = new Map<string, ServerEntry>();
  return entries.map((entry): EntryState => {
    const by = holders.get(entry.name);
    const decision = decisions.get(entry.name);
    const isGated = entry.scope === "project";
    if (!by && (!isGated || !choices.decisions || wasChosen(decision))) holders.set(entry.name, entry);
    if (entry.problem) return { state: "invalid", entry };
    if (by) return { state: "shadowed", entry, by };
    if (isGated && decision?.verdict === "rejected") return { state: "rejected", entry };
    if (isGated && !covers(decision, entry, choices.origin)) return { state: "pending", entry };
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
