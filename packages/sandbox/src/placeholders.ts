// Only what exists can be mounted read-only. So a frozen path that is missing is filled for as long as a sandbox runs.
import { spawn, spawnSync } from "node:child_process";
import {
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  realpathSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import type { Socket } from "node:net";
import { dirname } from "node:path";
import { isPlaceholder, PLACEHOLDER_TIME, quietly, realTarget } from "@mcpyard/core";

/** A path that stays read-only even inside a writable folder. */
export interface Frozen {
  readonly path: string;
  /** What stands in for it while it is missing: a file with this text, or else an empty folder. */
  readonly blank?: string | undefined;
}

/**
 * Removing a placeholder would lift its mount in every sandbox, so each holds a lock on the folder, and the last one
 * removes it. It is a shell, to outlive a SIGKILL. Then no line comes, and the sandbox has a second left to live.
 */
const HOLDER = `read -r _ || sleep 2
flock -u 3; flock -x -n 3; [ $? != 1 ] || exit 0
for path; do [ "$(stat -c %Y "$path")" = ${PLACEHOLDER_TIME} ] && { rmdir "$path" || rm -f "$path"; }; done`;

const LOCK_MS = 2_000;

/** What must be read-only to protect it: the path itself, or the first thing on the way that is no real folder. */
export function guardOf({ path, blank }: Frozen): Frozen & { isMissing: boolean } {
  const above = dirname(path);
  const isReached = quietly(() => statSync(above).isDirectory()) && !isPlaceholder(above);
  if (!isReached && above !== path) return guardOf({ path: above });
  if (existsSync(path)) return { path: realpathSync.native(path), blank, isMissing: isPlaceholder(path) };
  return { path: quietly(() => realTarget(path)) ?? path, blank, isMissing: true };
}

/** Returns how to let go of them. One that cannot be made stays missing, and its mount then fails the start. */
export function holdPlaceholders(placeholders: readonly Frozen[]): () => void {
  const shells = [...new Set(placeholders.map(({ path }) => dirname(path)))].map((folder) => {
    const within = placeholders.filter(({ path }) => dirname(path) === folder);
    const lock = openSync(folder, "r");
    const place = { cwd: "/", env: { PATH: "/usr/bin:/bin" } };
    spawnSync("flock", ["-s", "3"], {
      ...place,
      stdio: ["ignore", "ignore", "ignore", lock],
      timeout: LOCK_MS,
    });
    const shell = spawn("/bin/sh", ["-c", HOLDER, "placeholders", ...within.map(({ path }) => path)], {
      ...place,
      detached: true,
      stdio: ["pipe", "ignore", "ignore", lock],
    });
    closeSync(lock);
    shell.on("error", () => {}).unref();
    for (const placeholder of within) quietly(() => make(placeholder));
    return (shell.stdin as Socket).on("error", () => {}).unref();
  });
  return () => {
    for (const shell of shells) shell.end("\n");
  };
}

function make({ path, blank }: Frozen): void {
  if (blank === undefined) mkdirSync(path);
  else writeFileSync(path, blank, { flag: "wx", mode: 0o600 });
  utimesSync(path, PLACEHOLDER_TIME, PLACEHOLDER_TIME);
}
