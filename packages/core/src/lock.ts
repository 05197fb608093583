import { existsSync, lstatSync, mkdirSync, readdirSync, rmdirSync, rmSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { errorCode, YardError } from "./errors.js";
import { localOwnerId, ownerHasEnded, ownerName } from "./process-id.js";
import { processStart } from "./process-start.js";
import { quietly } from "./quietly.js";
import { whenFree } from "./when-free.js";

// A lock is a folder, and each contender adds a claim folder of its own inside it. Whoever then
// finds only their own claim holds the lock. Clearing a dead holder removes that one claim, so it
// can never undo a live one. The common lock packages install signal handlers, which a library
// must not do, and notice a killed holder only by timeout.

const HEARTBEAT_MS = 1_000;
const STALE_MS = 10_000;
/** Systems round a process's start to the second. */
const START_SLACK_MS = 2_000;

/** How long to wait for a lock. */
export interface LockOptions {
  /** How long to wait for a live holder. Default: 60 s. */
  timeoutMs?: number;
}

/**
 * Runs `work` while no other caller, in any process, holds the lock for `path`. It receives a
 * scratch folder beside `path`, which disappears with the lock, even if this process is killed.
 */
export async function withLock<T>(
  path: string,
  work: (scratch: string) => T | Promise<T>,
  { timeoutMs = 60_000 }: LockOptions = {},
): Promise<T> {
  const lock = `${path}.lock`;
  const claim = join(lock, ownerName());
  const deadline = Date.now() + timeoutMs;
  const suspended = new Set<string>();
  for (let round = 1; !(await whenFree(() => tryClaim(lock, claim, suspended))); round++) {
    if (Date.now() > deadline) {
      const [pid] = [...suspended].map(localOwnerId);
      throw new YardError("LOCK_TIMEOUT", `Timed out waiting for another process to release ${lock}`, {
        hint: pid
          ? `Process ${pid} holds it, and seems to be suspended. Resume or end that process.`
          : "Try again once that process has finished.",
      });
    }
    await sleep(Math.random() * Math.min(round * 4, 50));
  }
  const heartbeat = setInterval(() => quietly(() => touch(claim)), HEARTBEAT_MS);
  try {
    return await work(claim);
  } finally {
    clearInterval(heartbeat);
    rmSync(claim, { recursive: true, force: true, maxRetries: 5 });
    quietly(() => rmdirSync(lock));
  }
}

function tryClaim(lock: string, claim: string, suspended: Set<string>): boolean {
  try {
    makeFolder(lock);
    // Clearing claims through a link that a repository planted would delete someone's files.
    if (!lstatSync(lock).isDirectory())
      throw new YardError("LOCK_BLOCKED", `${lock} is not a folder; remove it`);
    if (liveClaims(lock, suspended).length > 0) return false;
    mkdirSync(claim);
    // A network file system would date it by another clock.
    touch(claim);
    if (liveClaims(lock, suspended).join() === claim) return true;
    rmdirSync(claim);
  } catch (error) {
    quietly(() => rmdirSync(claim));
    // The previous holder tidied up between two of our steps.
    if (errorCode(error) !== "ENOENT") throw error;
  }
  return false;
}

/** Node's recursive `mkdir` reports a read-only disk as a missing folder, which would pass for a lost race. */
function makeFolder(path: string, mode?: number): void {
  if (existsSync(path)) return;
  if (dirname(path) !== path) makeFolder(dirname(path), mode ?? 0o700);
  try {
    mkdirSync(path, { mode });
  } catch (error) {
    if (errorCode(error) !== "EEXIST") throw error;
  }
}

function touch(claim: string): void {
  const now = Date.now() / 1000;
  utimesSync(claim, now, now);
}

function liveClaims(lock: string, suspended: Set<string>): string[] {
  const live = [];
  for (const name of readdirSync(lock)) {
    const claim = join(lock, name);
    const stats = lstatSync(claim, { throwIfNoEntry: false });
    // Anything that is not a claim is not ours to remove.
    if (!stats || !/^\d+-\w*-\w+$/.test(name)) continue;
    if (isAbandoned(name, stats.mtimeMs, suspended)) rmSync(claim, { recursive: true, force: true });
    else live.push(claim);
  }
  return live;
}

/** `suspended` collects the claims whose holders are silent but alive, so that each is looked up once. */
function isAbandoned(name: string, touchedAt: number, suspended: Set<string>): boolean {
  if (ownerHasEnded(name)) return true;
  if (suspended.has(name) || Math.abs(Date.now() - touchedAt) <= STALE_MS) return false;
  const pid = localOwnerId(name);
  // Silence is all that can be known of another machine. Here, the id may have passed to a newer process.
  if (pid === undefined || (processStart(pid) ?? 0) > touchedAt + START_SLACK_MS) return true;
  suspended.add(name);
  return false;
}
