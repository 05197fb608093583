import { type ChildProcess, spawn } from "node:child_process";
import type { Socket } from "node:net";
import { MARKED, shellOptions } from "./marks.js";
import { spawnWindowsWatchdog } from "./windows-watchdog.js";

// No handler runs in a process that gets SIGKILL, so a small shell outlives us. Each line that it
// reads lists the running groups, as ID or ID:MARK; when the pipe closes, it ends them and their descendants.
const SCRIPT = `${MARKED}
tree() { echo "$1"; for child in $(cat /proc/"$1"/task/*/children || pgrep -P "$1"); do tree "$child"; done; }
strays() { for group in $groups; do case $group in *:*) marked "\${group#*:}";; esac; done; }
while read -r line; do groups=$line; done
[ -n "$groups" ] || exit 0
doomed=$(for group in $groups; do tree "\${group%:*}"; done; for pid in $(strays); do tree "$pid"; done)
for pid in $doomed; do kill -s TERM -- "-$pid" "$pid"; done
sleep 1
for pid in $doomed $(strays); do kill -s KILL -- "-$pid" "$pid"; done
`;

const groups = new Set<string>();
let pipe: Socket | undefined;

/**
 * Ends a process group when this process ends, however that happens. Returns how to cancel that.
 * `tag` is its mark, or on Windows the time of its start.
 */
export function endWithThisProcess(pid: number, tag?: string | number): () => void {
  const group = tag ? `${pid}:${tag}` : `${pid}`;
  groups.add(group);
  report();
  return () => {
    if (groups.delete(group)) report();
  };
}

function report(): void {
  pipe ??= startWatchdog();
  pipe?.write(`${[...groups].join(" ")}\n`);
  if (groups.size > 0) return;
  pipe?.end();
  pipe = undefined;
}

function spawnShellWatchdog(): ChildProcess {
  return spawn("/bin/sh", ["-c", SCRIPT, "mcpyard-watchdog"], {
    ...shellOptions(),
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
}

function startWatchdog(): Socket | undefined {
  const watchdog = process.platform === "win32" ? spawnWindowsWatchdog() : spawnShellWatchdog();
  // Without a watchdog, `stop()` still ends every group.
  watchdog?.on("error", () => {}).unref();
  const stdin = (watchdog?.stdin as Socket | undefined)?.on("error", () => {});
  // Bun's pipes have no `unref`, and keep no process alive.
  stdin?.unref?.();
  return stdin;
}
