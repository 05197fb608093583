import { type FSWatcher, lstatSync, readdirSync, realpathSync, type Stats, statSync, watch } from "node:fs";
import { basename, sep } from "node:path";
import { quietly } from "@mcpyard/core";

/** A file or folder, with links resolved. */
export interface Found {
  real: string;
  isFolder: boolean;
  size: number;
  modifiedAt: number;
  /** Changes when a file may have changed, or when a folder is another one. */
  stamp: string;
}

/** A link has no `found`, since its target can change without a trace in this folder. */
export interface Entry {
  name: string;
  found?: Found;
}

interface Folder {
  entries?: Entry[];
  watcher?: FSWatcher;
  /** Events by file name. They count because two writes can fall within one tick of the file system's clock. */
  writes: Map<string, number>;
  used: boolean;
}

const POLL_MS = 500;
/** The kernel drops events when its queue is full, and Node hides that. The only sign is a flood of them. */
const FLOOD = 500;

/** Hidden files and dependencies are never served, so they are never looked at. */
export function isServable(name: string): boolean {
  return !name.startsWith(".") && name !== "node_modules";
}

/** What `path` leads to, or nothing. */
function follow(path: string): Found | undefined {
  return quietly(() => describe(realpathSync.native(path), statSync(path)));
}

function describe(real: string, stats: Stats, writes = 0): Found | undefined {
  const { size, mtimeMs, ctimeMs, ino } = stats;
  if (stats.isDirectory())
    return { real, isFolder: true, size: 0, modifiedAt: mtimeMs, stamp: `${ino}:${real}` };
  if (!stats.isFile()) return undefined;
  return { real, isFolder: false, size, modifiedAt: mtimeMs, stamp: `${ino}:${size}:${ctimeMs}:${writes}` };
}

/** Folder listings that are read again only when the folder has changed. */
export class Folders {
  readonly #folders = new Map<string, Folder>();
  /** Roots and links, whose targets can be swapped where no watcher sees it, with their last stamps. */
  #polled = new Map<string, string | undefined>();
  #nextPolled = new Map<string, string | undefined>();
  #unwatchable = new Set<Folder>();
  #events = 0;
  readonly #timer: NodeJS.Timeout;
  readonly #onChange: () => void;

  constructor(onChange: () => void) {
    this.#onChange = onChange;
    this.#timer = setInterval(() => this.#poll(), POLL_MS).unref();
  }

  follow(path: string, watched: boolean): Found | undefined {
    const found = follow(path);
    if (watched) this.#nextPolled.set(path, found?.stamp);
    return found;
  }

  list({ real, stamp }: Found, watched: boolean): Entry[] {
    const folder: Folder = this.#folders.get(stamp) ?? { writes: new Map(), used: true };
    this.#folders.set(stamp, folder);
    folder.used = true;
    if (folder.entries && (!watched || folder.watcher || this.#unwatchable.has(folder)))
      return folder.entries;
    // Watching starts first, so that no change falls between the two.
    if (watched) this.#watch(real, folder);
    const entries: Entry[] = [];
    const writes = new Map<string, number>();
    for (const name of readdirSync(real).filter(isServable).sort()) {
      const path = real.endsWith(sep) ? real + name : real + sep + name;
      const stats = lstatSync(path, { throwIfNoEntry: false });
      const count = folder.writes.get(name);
      if (count) writes.set(name, count);
      const found = stats && describe(path, stats, count);
      if (found || stats?.isSymbolicLink()) entries.push({ name, found });
    }
    folder.writes = writes;
    folder.entries = entries;
    return entries;
  }

  /** Makes every folder be read again. */
  forget(): void {
    for (const folder of this.#folders.values()) folder.entries = undefined;
  }

  /** Ends a scan, and lets go of what it did not visit. */
  sweep(): void {
    for (const [key, folder] of this.#folders) {
      if (!folder.used) {
        folder.watcher?.close();
        this.#folders.delete(key);
        this.#unwatchable.delete(folder);
      }
      folder.used = false;
    }
    this.#polled = this.#nextPolled;
    this.#nextPolled = new Map();
  }

  close(): void {
    clearInterval(this.#timer);
    for (const folder of this.#folders.values()) folder.watcher?.close();
    this.#folders.clear();
  }

  /** A new watcher each time: a folder that was deleted and made again can have the same inode. */
  #watch(path: string, folder: Folder): void {
    const changed = (_event?: unknown, name?: string | null) => {
      this.#events++;
      // An editor's swap file is no change. An event with the folder's own name may be its removal.
      if (name && !isServable(name) && name !== basename(path)) return;
      if (name) folder.writes.set(name, (folder.writes.get(name) ?? 0) + 1);
      folder.entries = undefined;
      this.#onChange();
    };
    const earlier = folder.watcher;
    try {
      folder.watcher = watch(path, { persistent: false }, changed).on("error", changed);
      this.#unwatchable.delete(folder);
    } catch {
      // The system is out of watches, or this file system has none.
      folder.watcher = undefined;
      this.#unwatchable.add(folder);
    }
    earlier?.close();
  }

  #poll(): void {
    const mayHaveMissed = this.#events > FLOOD;
    this.#events = 0;
    if (mayHaveMissed) this.forget();
    for (const folder of this.#unwatchable) folder.entries = undefined;
    const swapped = [...this.#polled].some(([path, stamp]) => follow(path)?.stamp !== stamp);
    if (mayHaveMissed || swapped || this.#unwatchable.size > 0) this.#onChange();
  }
}
