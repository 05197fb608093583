import { findBelow } from "../adapters/folder-search.js";

/** Whether a `SKILL.md` lies anywhere below these folders. */
export function hasSkills(roots: readonly string[]): boolean {
  const isServed = (name: string) => !name.startsWith(".") && name !== "node_modules";
  return findBelow(roots, (_, name) => /^skill\.md$/i.test(name), isServed) !== undefined;
}
