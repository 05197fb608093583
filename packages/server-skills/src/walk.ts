import { basename, join, relative, sep } from "node:path";
import { errorMessage, isInside } from "@mcpyard/core";
import picomatch from "picomatch";
import { type Folders, type Found, isServable } from "./folders.js";
import type { Root } from "./roots.js";

/** Something that is not served, or not as its author may expect. */
export interface Problem {
  path: string;
  message: string;
}

export interface FoundFile extends Found {
  /** From the root, with `/` between names. */
  path: string;
  /** Whether a link lies on the way from the root. */
  linked: boolean;
}

/** A folder with a `SKILL.md`. */
export interface Bundle {
  slug: string;
  real: string;
  files: FoundFile[];
}

/** What a root holds, less what it ignores. */
export interface Tree {
  real: string;
  files: FoundFile[];
  bundles: Bundle[];
  includes(slug: string): boolean;
  /** Where a path of the tree is, for messages. */
  locate(path: string): string;
}

export interface Scan {
  folders: Folders;
  problems: Problem[];
  /** Lets requests through, if the scan has run for a while. */
  pause(): Promise<void> | undefined;
}

const MAX_DEPTH = 32;
const MAX_ENTRIES = 500_000;

/** Whether a real path is in a folder and in nothing hidden there. */
export function liesWithin(folder: string, real: string): boolean {
  return isInside(folder, real) && relative(folder, real).split(sep).every(isServable);
}

function matcher(globs: readonly string[]): (path: string) => boolean {
  // A glob that names a folder covers all that it holds.
  const names = globs.map((glob) => glob.replace(/^\.?\/(?=.)|(?<=.)\/$/g, ""));
  return picomatch(names.flatMap((glob) => (glob.startsWith("!") ? [glob] : [glob, `${glob}/**`])));
}

export async function walk(root: Root, { folders, problems, pause }: Scan): Promise<Tree | undefined> {
  const top = folders.follow(root.dir, root.watch);
  if (!top?.isFolder) {
    const message = top ? "not a folder" : "no such folder; it will be served once it exists";
    problems.push({ path: root.dir, message });
    return undefined;
  }
  const ignores = root.ignore.length > 0 ? matcher(root.ignore) : () => false;
  const includes = root.include.length > 0 ? matcher(root.include) : () => true;
  const files: FoundFile[] = [];
  const bundles: Bundle[] = [];
  const followed = new Set<string>();
  let entriesLeft = MAX_ENTRIES;
  // A root that is itself a skill goes by its own name.
  const prefix = listing(top, root.dir).some(({ name }) => name === "SKILL.md")
    ? `${basename(root.dir)}/`
    : "";
  const locate = (path: string) => join(root.dir, path.slice(prefix.length));

  function listing(folder: Found, shown = folder.real) {
    try {
      return folders.list(folder, root.watch);
    } catch (error) {
      problems.push({ path: shown, message: `cannot be listed (${errorMessage(error)})` });
      return [];
    }
  }

  async function visit(folder: Found, base: string, linked: boolean, ancestors: string[]): Promise<void> {
    await pause();
    const start = files.length;
    let isBundle = false;
    for (const entry of listing(folder)) {
      const path = base + entry.name;
      if (ignores(path.slice(prefix.length)) || --entriesLeft < 0) continue;
      const isLink = !entry.found;
      const found = entry.found ?? folders.follow(join(folder.real, entry.name), root.watch);
      if (!found) {
        problems.push({ path: locate(path), message: "a link that leads nowhere" });
      } else if (!found.isFolder) {
        // Spelled out, because Node 20 gives each spread copy with added keys a hidden class of its own.
        const { real, size, modifiedAt, stamp } = found;
        files.push({ real, isFolder: false, size, modifiedAt, stamp, path, linked: linked || isLink });
        isBundle ||= entry.name === "SKILL.md";
      } else if (ancestors.length >= MAX_DEPTH) {
        problems.push({ path: locate(path), message: `deeper than the limit of ${MAX_DEPTH} folders` });
      } else if (!isLink || mayFollow(found, ancestors)) {
        await visit(found, `${path}/`, linked || isLink, [...ancestors, found.real]);
      } else {
        problems.push({ path: locate(path), message: "a link to a folder that is already being read" });
      }
    }
    if (isBundle) bundles.push({ slug: base.slice(0, -1), real: folder.real, files: files.slice(start) });
  }

  /** Never back up the tree, and never twice to one place, so that links cannot multiply the work. */
  function mayFollow(target: Found, ancestors: string[]): boolean {
    if (followed.has(target.real) || ancestors.some((real) => isInside(target.real, real))) return false;
    followed.add(target.real);
    return true;
  }

  await visit(top, prefix, false, [top.real]);
  if (entriesLeft < 0) {
    problems.push({
      path: root.dir,
      message: `holds more than the limit of ${MAX_ENTRIES} files and folders`,
    });
  }
  return { real: top.real, files, bundles, includes, locate };
}
