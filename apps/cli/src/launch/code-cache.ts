import { lstatSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Script } from "node:vm";
import { resolveHost, yardPaths } from "@mcpyard/core";

export interface CodeCache {
  read(chunk: string): Buffer | undefined;
  /** Saves once the code has run, so that the functions it used are compiled too. */
  saveLater(chunk: string, script: Script): void;
}

const WARM_UP_MS = 1_000;
const KEEP_OTHER_BUILDS_MS = 7 * 24 * 3_600_000;

/** The cache for this build and this Node, or none unless the user alone can write to it. */
export function openCodeCache(): CodeCache | undefined {
  const root = join(yardPaths(resolveHost()).cacheDir, "code");
  const folder = join(root, `${BUILD_ID}-${process.version}-${process.arch}`);
  const levels = [dirname(root), root, folder];
  if (process.env.MCPYARD_NO_CODE_CACHE || !quietly(() => ensurePrivate(levels))) return undefined;

  const unsaved = new Map<string, Script>();
  function save(): void {
    for (const [chunk, script] of unsaved) {
      const draft = join(folder, `${chunk}.${process.pid}`);
      quietly(() => {
        // Flushed, because V8 trusts what it reads and a torn file would crash every start.
        writeFileSync(draft, script.createCachedData(), { mode: 0o600, flush: true });
        renameSync(draft, join(folder, chunk));
      });
    }
    if (unsaved.size > 0) quietly(() => removeOldBuilds(root, folder));
    unsaved.clear();
  }
  process.on("exit", save);

  return {
    read: (chunk) => quietly(() => readFileSync(join(folder, chunk))),
    saveLater(chunk, script) {
      // Servers are usually ended by a signal, so they cannot wait for the exit.
      if (unsaved.size === 0) setTimeout(save, WARM_UP_MS).unref();
      unsaved.set(chunk, script);
    },
  };
}

function ensurePrivate(levels: string[]): boolean {
  const user = process.getuid?.();
  return levels.every((level) => {
    const stats = lstatSync(level, { throwIfNoEntry: false });
    if (!stats) mkdirSync(level, { recursive: true, mode: 0o700 });
    const { uid, mode } = stats ?? lstatSync(level);
    return user === undefined || (uid === user && (mode & 0o022) === 0);
  });
}

function removeOldBuilds(root: string, current: string): void {
  for (const name of readdirSync(root)) {
    const folder = join(root, name);
    if (folder !== current && Date.now() - lstatSync(folder).mtimeMs > KEEP_OTHER_BUILDS_MS) {
      rmSync(folder, { recursive: true, force: true });
    }
  }
}

/** A cache that fails only costs time. */
function quietly<T>(step: () => T): T | undefined {
  try {
    return step();
  } catch {
    return undefined;
  }
}
