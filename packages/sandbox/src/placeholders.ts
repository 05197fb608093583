// Only what exists can be mounted read-only. So a frozen path that is missing is filled for as long as a sandbox runs.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, realpathSync, statSync, utimesSync, writeFileSync } from "node:fs";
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
const HOLDER = `exec 3<"$1"; shift; flock -s 3; echo
read -r _ || sleep 2
flock -u 3; flock -x -n 3; [ $? != 1 ] || exit 0
for path; do [ "$(stat -c %Y "$path")" = ${PLACEHOLDER_TIME} ] && { rmdir "$path" || rm -f "$path"; }; done`;

/** What must be read-only to protect it: the path itself, or the first thing on the way that is no real folder. */
export function guardOf({ path, blank }: Frozen): Frozen & { isMissing: boolean } {
  const above = dirname(path);
  const isReached = quietly(() => statSync(above).isDirectory()) && !isPlaceholder(above);
  if (!isReached && above !== path) return guardOf({ path: above });
  if (existsSync(path)) return { path: realpathSync.native(path), blank, isMissing: isPlaceholder(path) };
  return { path: quietly(() => realTarget(path)) ?? path, blank, isMissing: true };
}

/** `made` resolves once they are there. One that cannot be made stays missing, and its mount then fails the start. */
export function holdPlaceholders(placeholders: readonly Frozen[]): {
  made: Promise<unknown>;
  release(): void;
} {
  const holders = [...new Set(placeholders.map(({ path }) => dirname(path)))].map((folder) => {
    const within = placeholders.filter(({ path }) => dirname(path) === folder);
    const shell = spawn(
      "/bin/sh",
      ["-c", HOLDER, "placeholders", folder, ...within.map(({ path }) => path)],
      {
        cwd: "/",
        env: { PATH: "/usr/bin:/bin" },
        detached: true,
        stdio: ["pipe", "pipe", "ignore"],
      },
    );
    shell.on("error", () => {}).unref();
    (shell.stdin as Socket).on("error", () => {}).unref();
    const made = once(shell.stdout, "readable").then(() => {
      shell.stdout.destroy();
      for (const placeholder of within) quietly(() => make(placeholder));
    });
    return { shell, made };
  });
  const made = Promise.allSettled(holders.map((holder) => holder.made));
  return { made, release: () => void made.then(() => holders.map(({ shell }) => shell.stdin.end("\n"))) };
}

function make({ path, blank }: Frozen): void {
  if (blank === undefined) mkdirSync(path);
  else writeFileSync(path, blank, { flag: "wx", mode: 0o600 });
  utimesSync(path, PLACEHOLDER_TIME, PLACEHOLDER_TIME);
}
