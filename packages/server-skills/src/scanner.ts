import { setImmediate as yieldToRequests } from "node:timers/promises";
import type { Catalogue } from "./catalogue.js";
import type { SkillFile } from "./files.js";
import { Folders } from "./folders.js";
import { addPrompts, type PromptFile } from "./prompts.js";
import type { Root } from "./roots.js";
import { addSkills, type Skill } from "./skills.js";
import { Sources } from "./sources.js";
import { type Scan, walk } from "./walk.js";

export interface Roots {
  skills: Root[];
  prompts: Root[];
}

/** Synchronous reads are several times as fast, so a scan uses them in slices of this length. */
const SLICE_MS = 8;

/** Reads the roots, and on later scans only what has changed in them. */
export class Scanner {
  readonly folders: Folders;
  readonly #roots: Roots;
  readonly #sources = new Sources();

  constructor(roots: Roots, onChange: () => void) {
    this.#roots = roots;
    this.folders = new Folders(onChange);
  }

  async scan(earlier: Catalogue | undefined, signal: AbortSignal): Promise<Catalogue> {
    let sliceEnd = performance.now() + SLICE_MS;
    const nextSlice = () => {
      signal.throwIfAborted();
      sliceEnd = performance.now() + SLICE_MS;
    };
    const scan: Scan = {
      folders: this.folders,
      problems: [],
      pause: () => (performance.now() < sliceEnd ? undefined : yieldToRequests().then(nextSlice)),
    };
    const skills = new Map<string, Skill>();
    const prompts = new Map<string, PromptFile>();
    for (const root of this.#roots.skills) {
      const tree = await walk(root, scan);
      if (tree) await addSkills(skills, tree, scan, this.#sources);
    }
    for (const root of this.#roots.prompts) {
      const tree = await walk(root, scan);
      if (tree) await addPrompts(prompts, tree, scan, this.#sources);
    }
    this.folders.sweep();
    this.#sources.sweep();

    const files = new Map<string, SkillFile>();
    for (const [slug, skill] of skills) {
      const same = earlier?.skills.get(slug);
      if (same?.stamp === skill.stamp && same.location === skill.location) skills.set(slug, same);
      // A nested skill comes before the one around it, and so keeps its own SKILL.md.
      for (const file of skill.files) if (!files.has(file.path)) files.set(file.path, file);
    }
    for (const { references } of skills.values()) {
      for (const file of references.values()) if (!files.has(file.path)) files.set(file.path, file);
    }
    return {
      skills: sorted(skills),
      files: sorted(files),
      prompts: sorted(prompts),
      problems: scan.problems,
    };
  }
}

function sorted<T>(map: Map<string, T>): Map<string, T> {
  const result = new Map<string, T>();
  for (const key of [...map.keys()].sort()) result.set(key, map.get(key) as T);
  return result;
}
