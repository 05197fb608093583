import type { ChildProcess, SpawnOptions } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import spawn from "cross-spawn";
import { mergeEnv } from "../env.js";
import { descendantsOf } from "./descendants.js";
import { markedWith, newMark } from "./marks.js";
import { installedFirst, installedFirstInShell } from "./programs.js";
import { endWithThisProcess } from "./watchdog.js";
import { killWindowsTree } from "./windows-watchdog.js";

/** How a child process ended. */
export interface Exit {
  code: number | null;
  signal: NodeJS.Signals | null;
  /** Why the program could not be started. */
  error?: NodeJS.ErrnoException;
}

/** How to start a process group. */
export interface GroupOptions extends SpawnOptions {
  /**
   * Also ends descendants that detached and lost their parent, by a variable that they inherit.
   * Off by default, since an `ssh-agent` or a browser starts in just that way. Not on Windows.
   */
  endDaemons?: boolean;
}

/** How long a process group has to end by itself. */
export interface StopOptions {
  /** How long the child may take to exit by itself once its stdin is closed. Default: 500 ms. */
  graceMs?: number;
  /** The time between SIGTERM and SIGKILL. Default: 1 s. */
  killAfterMs?: number;
}

/** A child and all that it starts. They end together: on `stop()`, with the child, or with this process. */
export interface ProcessGroup {
  readonly child: ChildProcess;
  /** Settles when the child itself has ended, failed to start, or outlasted `stop()`. Never rejects. */
  readonly exited: Promise<Exit>;
  /** Closes stdin, then sends SIGTERM, then SIGKILL. Safe to call again. */
  stop(options?: StopOptions): Promise<void>;
}

const WINDOWS = process.platform === "win32";
const SEARCH_AFTER_MS = 10;
/** A process of another user, or one that is stuck in the kernel, outlasts any kill. */
const GIVE_UP_MS = 5_000;

/** Starts a program in its own process group. On Windows, shims such as `npx.cmd` are found and quoted. */
export function spawnGroup(
  command: string,
  args: readonly string[],
  { endDaemons, ...options }: GroupOptions = {},
): ProcessGroup {
  const { mark, env: marking } = endDaemons && !WINDOWS ? newMark() : {};
  const env = marking || WINDOWS ? mergeEnv(options.env ?? process.env, marking) : options.env;
  const startedAt = Date.now();
  const child = spawn((options.shell ? installedFirstInShell : installedFirst)(command, env), args, {
    windowsHide: true,
    ...options,
    env,
    detached: !WINDOWS,
  });
  const { pid } = child;
  const release = pid ? endWithThisProcess(pid, WINDOWS ? startedAt : mark) : undefined;
  // A child that exits early breaks the pipe; `exited` tells that story.
  child.stdin?.on("error", () => {});
  let settle!: (exit: Exit) => void;
  const exited = new Promise<Exit>((resolve) => {
    settle = resolve;
    child.on("error", (error) => resolve({ code: null, signal: null, error }));
    child.once("exit", (code, signal) => resolve({ code, signal }));
  });
  const running = () => child.exitCode === null && child.signalCode === null;

  async function end({ graceMs = 500, killAfterMs = 1_000 }: StopOptions): Promise<void> {
    if (!pid) return;
    // Listed first, because a descendant in another group is untraceable once its parent is gone.
    const strays = WINDOWS || !running() ? [] : descendantsOf(pid);
    child.stdin?.end();
    await Promise.race([exited, sleep(graceMs, undefined, { ref: false })]);
    if (!WINDOWS) await terminate([-pid, ...withGroups(strays)], killAfterMs);
    else if (running()) await killWindowsTree(child, startedAt);
    if (mark) await endMarked(mark, killAfterMs);
    const giveUp = setTimeout(() => {
      child.unref();
      settle({ code: null, signal: "SIGKILL" });
    }, GIVE_UP_MS);
    await exited;
    clearTimeout(giveUp);
    release?.();
  }

  let stopping: Promise<void> | undefined;
  const stop = (stopOptions: StopOptions = {}) => (stopping ??= end(stopOptions));
  void exited.then(() => stop());
  return { child, exited, stop };
}

const withGroups = (pids: number[]) => pids.flatMap((pid) => [-pid, pid]);

async function endMarked(mark: string, killAfterMs: number): Promise<void> {
  // Later, so that whoever awaits the exit hears of it first.
  await sleep(SEARCH_AFTER_MS);
  const daemons = await markedWith(mark);
  if (daemons.length === 0) return;
  await terminate(withGroups(daemons.flatMap((pid) => [pid, ...descendantsOf(pid)])), killAfterMs);
  // They may have started others meanwhile.
  await terminate(withGroups(await markedWith(mark)), 0);
}

async function terminate(targets: number[], killAfterMs: number): Promise<void> {
  const deadline = Date.now() + killAfterMs;
  let left = targets.filter((target) => signal(target, "SIGTERM"));
  for (let pause = 1; left.length > 0 && Date.now() < deadline; pause = Math.min(pause * 2, 25)) {
    await sleep(pause);
    left = left.filter((target) => signal(target, 0));
  }
  for (const target of left) signal(target, "SIGKILL");
}

/** Whether the process, or the group if negative, was there to receive it. */
function signal(target: number, name: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(target, name);
  } catch {
    return false;
  }
}
