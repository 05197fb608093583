// Where a key stands in the user config. Profiles are a list there, and a key names one by its id.
import { type EditPath, type JsonDocument, valueAt } from "@mcpyard/config";
import { isRecord } from "@mcpyard/core";
import type { Steps } from "./keys.js";

export function profilesIn(document: JsonDocument): readonly unknown[] {
  const profiles = valueAt(document.value, ["profiles"]);
  return Array.isArray(profiles) ? profiles : [];
}

export function idOf(profile: unknown, index: number): string {
  return `${valueAt(profile, ["id"]) ?? index}`;
}

/** The path for an edit, or `undefined` if it leads into a profile that does not exist. */
export function pathOf(document: JsonDocument, steps: Steps): EditPath | undefined {
  const [section, id, ...rest] = steps;
  if (section !== "profiles" || id === undefined) return steps;
  const index = profilesIn(document).findLastIndex((profile, at) => idOf(profile, at) === id);
  return index === -1 ? undefined : [section, index, ...rest];
}

/** What is written for a key. */
export function writtenAt(document: JsonDocument, steps: Steps): unknown {
  const [section] = steps;
  if (section !== "profiles" || profilesIn(document).length === 0) return valueAt(document.value, steps);
  const byId = profilesIn(document).map((profile, index) => {
    const { id: _, ...settings } = isRecord(profile) ? profile : { id: undefined };
    return [idOf(profile, index), settings];
  });
  return valueAt(Object.fromEntries(byId), steps.slice(1));
}
