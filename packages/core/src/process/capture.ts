import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { Env } from "../env.js";
import { spawnGroup } from "./group.js";

const DRAIN_MS = 1_000;
const KIB = 1024;

/** Where a shell command runs, and its limits. */
export interface CaptureOptions {
  readonly cwd: string;
  readonly env: Env;
  readonly timeoutMs: number;
  /** For its stdout. A whole number of KiB. */
  readonly maxBytes: number;
  readonly signal?: AbortSignal | undefined;
  onStderr(chunk: Buffer): void;
}

/** What a shell command has printed. */
export interface Captured {
  readonly stdout: string;
  /** Unless it succeeded, the rest of a sentence about it, such as "exited with code 2". */
  readonly failure: string | undefined;
}

/** Runs a shell command to its end, and leaves none of its processes. Rejects only when `signal` aborts. */
export async function captureShell(command: string, options: CaptureOptions): Promise<Captured> {
  const { cwd, env, timeoutMs, maxBytes, signal, onStderr } = options;
  signal?.throwIfAborted();
  const { child, exited, stop } = spawnGroup(command, [], {
    shell: true,
    cwd,
    env,
    stdio: ["ignore", "pipe", "pipe"],
  });
  const end = () => stop({ graceMs: 0 });
  const printed: Buffer[] = [];
  let size = 0;
  let excess: string | undefined;
  function giveUp(reason: string): void {
    excess ??= reason;
    void end();
  }
  child.stderr?.on("data", onStderr);
  child.stdout?.on("data", (chunk: Buffer) => {
    size += chunk.length;
    if (size <= maxBytes) printed.push(chunk);
    else giveUp(`printed more than the limit of ${spellSize(maxBytes)}`);
  });
  const closed = once(child, "close").catch(() => {});
  const timer = setTimeout(giveUp, timeoutMs, `took longer than the limit of ${timeoutMs / 1000} s`);
  signal?.addEventListener("abort", end);
  const { code, signal: killedBy, error } = await exited;
  clearTimeout(timer);
  signal?.removeEventListener("abort", end);
  await end();
  // A descendant that has detached can hold the pipes open.
  await Promise.race([closed, sleep(DRAIN_MS, undefined, { ref: false })]);
  child.stdout?.destroy();
  child.stderr?.destroy();
  signal?.throwIfAborted();

  const ending = error
    ? `cannot run in ${cwd} (${error.code})`
    : killedBy
      ? `was ended by ${killedBy}`
      : `exited with code ${code}`;
  return { stdout: Buffer.concat(printed).toString(), failure: excess ?? (code === 0 ? undefined : ending) };
}

function spellSize(bytes: number): string {
  return bytes < KIB * KIB ? `${bytes / KIB} KiB` : `${bytes / KIB / KIB} MiB`;
}
