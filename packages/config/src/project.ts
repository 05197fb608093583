import { existsSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import {
  expandHome,
  isInside,
  isPlaceholder,
  readTextFile,
  realTarget,
  resolveHost,
  YardError,
} from "@mcpyard/core";

/** The folder that project and local entries belong to. */
export interface Project {
  /** The repository's root by real path, else the working folder. */
  readonly root: string;
  /** What decisions and local entries are stored under: `root`, or a linked worktree's main checkout. */
  readonly key: string;
  readonly isRepository: boolean;
}

/** A repository at the home folder holds dotfiles. It is not the project of every folder below it. */
export function findProject(cwd: string, home = resolveHost().home): Project {
  const start = realOrAsIs(cwd);
  const root = findRepository(start);
  if (root === undefined || (root !== start && root === realOrAsIs(home)))
    return { root: start, key: start, isRepository: false };
  return { root, key: mainCheckout(root) ?? root, isRepository: true };
}

/** The root of the nearest repository that holds a folder, by real path. */
export function findRepository(start: string): string | undefined {
  for (let folder = realOrAsIs(start); ; folder = dirname(folder)) {
    const git = join(folder, ".git");
    if (existsSync(git) && !isPlaceholder(git)) return folder;
    if (dirname(folder) === folder) return undefined;
  }
}

/** Any folder can claim to be a worktree, so the claim counts only if the repository points back. */
function mainCheckout(worktree: string): string | undefined {
  const pointer = join(worktree, ".git");
  try {
    if (statSync(pointer).isDirectory()) return undefined;
    const claim = /^gitdir: (.+)/.exec(readTextFile(pointer, 4096) ?? "")?.[1];
    if (!claim) return undefined;
    const record = realpathSync.native(resolve(worktree, claim));
    const gitFolder = dirname(dirname(record));
    if (basename(dirname(record)) !== "worktrees" || basename(gitFolder) !== ".git") return undefined;
    const listed = readTextFile(join(record, "gitdir"), 4096)?.trim();
    return listed && realOrAsIs(dirname(resolve(record, listed))) === worktree
      ? dirname(gitFolder)
      : undefined;
  } catch {
    // A claim that leads nowhere.
    return undefined;
  }
}

/** The folder that a key of `projects` names, however it is spelled. */
export function folderOfKey(key: string, home: string): string | undefined {
  const path = expandHome(key, home);
  return isAbsolute(path) ? realOrAsIs(path) : undefined;
}

/** The path of a project's `.mcp.json`. */
export function projectFile(project: Project): string {
  return join(project.root, ".mcp.json");
}

/** A repository must not be able to point us, by a link, at a file of the user's. */
export function assertInsideProject(project: Project, file: string): void {
  if (isInside(project.root, realTarget(file))) return;
  throw new YardError("LINK_LEAVES_PROJECT", `${file}: is a link that leaves the project`, {
    hint: "Replace the link with a file.",
    remedy: { action: "set", option: "mcpConfig", goal: "read its target for one run" },
  });
}

export function realOrAsIs(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return resolve(path);
  }
}
