import { type Dirent, readdirSync } from "node:fs";
import { join } from "node:path";

/** Past this, a tree is taken to hold skills, rather than delay the launch. */
const MAX_FOLDERS = 500;

/** Whether a `SKILL.md` lies anywhere below these folders. */
export function hasSkills(roots: readonly string[]): boolean {
  const queue = [...roots];
  for (const [visited, folder] of queue.entries()) {
    if (visited > MAX_FOLDERS) return true;
    for (const entry of entriesOf(folder)) {
      if (/^skill\.md$/i.test(entry.name)) return true;
      const isServed = !entry.name.startsWith(".") && entry.name !== "node_modules";
      if (isServed && !entry.isFile()) queue.push(join(folder, entry.name));
    }
  }
  return false;
}

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    // Missing, unreadable, or a link to a file.
    return [];
  }
}
