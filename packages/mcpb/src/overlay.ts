import {
  closeSync,
  copyFileSync,
  linkSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readlinkSync,
  readSync,
  renameSync,
  rmdirSync,
  rmSync,
  type Stats,
} from "node:fs";
import { join, posix } from "node:path";
import { crc32 } from "node:zlib";
import { quietly } from "@mcpyard/core";
import { fileMark, linkMark, type Supplied } from "./archive/contents.js";

/** What is known of the files that are there now. */
export interface Installed {
  /** Absent for an install that kept no list, or whose upgrade was cut short. */
  readonly supplied: Supplied | undefined;
  /** Without the list, a file from before this time is taken to be the archive's. */
  readonly installedAt: number;
  /** Without the list, the same version is taken to have supplied the same files. */
  readonly isSameVersion: boolean;
}

/**
 * Lays a new version over an installed bundle, in place, since its server may be running and saves beside its
 * code. Only files that an archive supplied, and that are still as it supplied them, are ever deleted.
 */
export class Overlay {
  /** The new names of the server's own files that stood in the way. */
  readonly setAside: string[] = [];
  readonly #undo: (() => void)[] = [];

  constructor(
    readonly folder: string,
    readonly scratch: string,
    readonly installed: Installed,
  ) {}

  /** Moves in what differs from `draft`, where the new version lies unpacked. */
  apply(draft: string, folders: ReadonlySet<string>, supplied: Supplied): void {
    const before = this.installed.supplied;
    const dropped = before ? [...before.keys()] : this.#modulesIn("");
    for (const path of dropped) if (!supplied.has(path) && this.#isArchives(path)) this.#drop(path);
    for (const path of folders) {
      const stats = this.#stats(path);
      if (stats?.isDirectory()) continue;
      if (stats) this.#clear(path);
      mkdirSync(this.#at(path));
      this.#undo.push(() => rmdirSync(this.#at(path)));
    }
    for (const [path, mark] of supplied) {
      const stats = this.#stats(path);
      // The archive has nothing new for this file, so whatever the server made of it stays.
      if (
        stats &&
        (before ? before.get(path) === mark : this.installed.isSameVersion && !this.#isArchives(path))
      )
        continue;
      if (stats && this.#markOf(path, stats) === mark) continue;
      if (stats?.isFile() && this.#isArchives(path)) this.#keepCopy(path);
      else if (stats) this.#clear(path);
      renameSync(join(draft, path), this.#at(path));
      this.#undo.push(() => rmSync(this.#at(path)));
    }
  }

  /** Puts back all that `apply` has changed. */
  revert(): void {
    for (const step of this.#undo.splice(0).reverse()) quietly(step);
  }

  #at(path: string): string {
    return join(this.folder, path);
  }

  #stats(path: string): Stats | undefined {
    return quietly(() => lstatSync(this.#at(path)));
  }

  #isArchives(path: string): boolean {
    const { supplied, installedAt } = this.installed;
    const stats = this.#stats(path);
    // Nothing is deleted through a link that now stands where a folder was.
    for (let parent = posix.dirname(path); parent !== "."; parent = posix.dirname(parent))
      if (!this.#stats(parent)?.isDirectory()) return false;
    if (!stats || stats.isDirectory()) return false;
    return supplied ? supplied.get(path) === this.#markOf(path, stats) : stats.mtimeMs <= installedAt;
  }

  #markOf(path: string, stats: Stats): string | undefined {
    if (stats.isSymbolicLink()) return linkMark(readlinkSync(this.#at(path)));
    if (!stats.isFile()) return undefined;
    const buffer = Buffer.allocUnsafe(Math.min(stats.size + 1, 1024 * 1024));
    const descriptor = openSync(this.#at(path), "r");
    try {
      let crc = 0;
      for (let size = readSync(descriptor, buffer); size > 0; size = readSync(descriptor, buffer))
        crc = crc32(buffer.subarray(0, size), crc);
      return fileMark(crc, stats.size);
    } finally {
      closeSync(descriptor);
    }
  }

  /** With no list, only packages are dropped: a stale one could be loaded in place of the new. */
  #modulesIn(folder: string): string[] {
    return readdirSync(this.#at(folder), { withFileTypes: true }).flatMap((item) => {
      const path = posix.join(folder, item.name);
      return item.isDirectory() ? this.#modulesIn(path) : /(^|\/)node_modules\//.test(path) ? path : [];
    });
  }

  #move(path: string, to: string): void {
    renameSync(this.#at(path), to);
    this.#undo.push(() => renameSync(to, this.#at(path)));
  }

  #spare(): string {
    return join(this.scratch, `old-${this.#undo.length}`);
  }

  /** The file stays until its successor is renamed over it, so a kill never leaves a gap. */
  #keepCopy(path: string): void {
    const spare = this.#spare();
    try {
      linkSync(this.#at(path), spare);
    } catch {
      copyFileSync(this.#at(path), spare);
    }
    this.#undo.push(() => renameSync(spare, this.#at(path)));
  }

  #drop(path: string): void {
    this.#move(path, this.#spare());
    for (let parent = posix.dirname(path); parent !== "."; parent = posix.dirname(parent)) {
      const folder = this.#at(parent);
      try {
        rmdirSync(folder);
      } catch {
        return;
      }
      this.#undo.push(() => mkdirSync(folder));
    }
  }

  #clear(path: string): void {
    if (this.#isArchives(path)) {
      this.#move(path, this.#spare());
      return;
    }
    let name = `${path}.kept`;
    for (let count = 2; this.#stats(name); count++) name = `${path}.kept-${count}`;
    this.#move(path, this.#at(name));
    this.setAside.push(this.#at(name));
  }
}
