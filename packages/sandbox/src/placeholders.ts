// Only what exists can be mounted read-only. So a frozen path that is missing is filled for as long as a sandbox runs.
import { spawn, spawnSync } from "node:child_process";
import {
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  rmSync,
  utimesSync,
  watch,
  writeFileSync,
} from "node:fs";
import type { Socket } from "node:net";
import { dirname } from "node:path";
import { errorCode, isPlaceholder, PLACEHOLDER_TIME, statOf } from "@mcpyard/core";
import { RELIST, relistPlaceholders, SYSTEM_SHELL } from "@mcpyard/core/process";
import type { Frozen } from "./frozen.js";

/**
 * Removing a placeholder would lift its mount in every sandbox, so each holds a lock on the folder, and the last one
 * removes it. It is a shell, to outlive a SIGKILL. Then no line comes, and the sandbox has a second left to live.
 */
const HOLDER = `${RELIST}
trap '' HUP INT TERM
read -r _ || sleep 2
flock -u 3; flock -x -n 3; [ $? != 1 ] || exit 0
git=$1 folder=$2; shift 2
for path; do [ "$(stat -c %Y "$path")" = ${PLACEHOLDER_TIME} ] && { rmdir "$path" || rm -f "$path"; }; done
relist "$git" "" "$folder"`;

const LOCK_MS = 2_000;

/** Returns how to let go of them. Throws if one cannot be made. */
export function holdPlaceholders(placeholders: readonly Frozen[]): () => void {
  const releases: (() => void)[] = [];
  function release(): void {
    for (const each of releases) each();
  }
  try {
    for (const folder of new Set(placeholders.map(({ path }) => dirname(path)))) {
      const within = placeholders.filter(({ path }) => dirname(path) === folder);
      releases.push(holdWithin(folder, within));
      within.forEach(make);
    }
  } catch (error) {
    release();
    throw error;
  }
  return release;
}

function holdWithin(folder: string, placeholders: readonly Frozen[]): () => void {
  const lock = openSync(folder, "r");
  spawnSync("flock", ["-s", "3"], {
    ...SYSTEM_SHELL,
    stdio: ["ignore", "ignore", "ignore", lock],
    timeout: LOCK_MS,
  });
  // Git takes no notice of an empty folder.
  let files = placeholders.flatMap(({ path, blank }) =>
    blank !== undefined && (isPlaceholder(path) || !existsSync(path)) ? path : [],
  );
  const gitFolder = files.length > 0 ? relistPlaceholders(folder, files) : undefined;
  const paths = placeholders.map(({ path }) => path);
  const shell = spawn("/bin/sh", ["-c", HOLDER, "placeholders", gitFolder ?? "", folder, ...paths], {
    ...SYSTEM_SHELL,
    detached: true,
    stdio: ["pipe", "ignore", "ignore", lock],
  });
  closeSync(lock);
  shell.on("error", () => {}).unref();
  const line = (shell.stdin as Socket).on("error", () => {}).unref();

  function showWhatIsReal(): void {
    const before = files;
    files = files.filter((path) => isPlaceholder(path) || !existsSync(path));
    if (files.length < before.length) relistPlaceholders(folder);
  }
  const watcher = gitFolder ? watch(folder, { persistent: false }, showWhatIsReal) : undefined;
  watcher?.on("error", showWhatIsReal);
  return () => {
    watcher?.close();
    line.end("\n");
  };
}

function make({ path, blank }: Frozen): void {
  try {
    if (blank === undefined) mkdirSync(path);
    else writeFileSync(path, blank, { flag: "wx", mode: 0o600 });
  } catch (error) {
    if (errorCode(error) === "EEXIST") return;
    // A full disk has taken the name without the text, which would pass for a broken file of the user's.
    if (statOf(path)?.size === 0) rmSync(path);
    throw error;
  }
  utimesSync(path, PLACEHOLDER_TIME, PLACEHOLDER_TIME);
}
