import type { SkillFile } from "./files.js";
import type { PromptFile } from "./prompts.js";
import type { Skill } from "./skills.js";
import type { Problem } from "./walk.js";

/** Everything that is served, as one scan found it. Each map is in the order of its keys. */
export interface Catalogue {
  skills: Map<string, Skill>;
  /** By path from the root. */
  files: Map<string, SkillFile>;
  prompts: Map<string, PromptFile>;
  problems: Problem[];
}

export interface Difference {
  added: string[];
  changed: string[];
  removed: string[];
}

export function difference<T extends { stamp: string }>(
  before: Map<string, T>,
  after: Map<string, T>,
): Difference {
  const result: Difference = { added: [], changed: [], removed: [] };
  for (const [key, { stamp }] of after) {
    const earlier = before.get(key);
    if (earlier?.stamp !== stamp) result[earlier ? "changed" : "added"].push(key);
  }
  for (const key of before.keys()) if (!after.has(key)) result.removed.push(key);
  return result;
}

/** Makes `compute` run once for each object. An unchanged skill is the same object from scan to scan. */
export function remembered<Key extends object, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const values = new WeakMap<Key, Value>();
  return (key) => {
    if (!values.has(key)) values.set(key, compute(key));
    return values.get(key) as Value;
  };
}
