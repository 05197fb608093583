// A package is installed where it will run, since install scripts write absolute paths.
import { existsSync, lstatSync, mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { errorCode, type HostOptions, isInside, isRecord, quietly, withLock, YardError } from "@mcpyard/core";
import { type InstallerOptions, runInstaller } from "../installer.js";
import type { PackageRequest } from "../request.js";
import type { Manifest } from "../version.js";
import { copyAddedFiles } from "./data.js";
import { isIntact, type Receipt, readReceipt, writeReceipt } from "./receipt.js";

const TIME_LIMIT_MS = 30 * 60_000;
const PROGRESS_MS = 5_000;
/** The installer of a process that was killed has this long to live, and may still remove files. */
const AFTERLIFE_MS = 1_500;

/** How the install of a package is going. */
export interface InstallProgress {
  /** With its version. */
  readonly package: string;
  /** `running` comes every five seconds, also while another process does the work. */
  readonly phase: "started" | "running" | "finished" | "failed";
  readonly elapsedMs: number;
}

/** Who hears of an install's progress, and how to cancel it. */
export interface InstallOptions extends HostOptions {
  signal?: AbortSignal | undefined;
  onProgress?: ((progress: InstallProgress) => void) | undefined;
}

export interface Job {
  readonly requirement: string;
  readonly folder: string;
  /** The package's own folder within that. */
  readonly main: string;
  readonly registries?: Receipt["registries"];
  /** Whether the server writes in `main`, so that a repair must keep the files that it added. */
  readonly holdsData?: boolean;
  /** Fills the empty folder. */
  fill(signal: AbortSignal): Promise<void>;
}

/** Installs or repairs, unless the folder is whole. One process does it, and the others wait. */
export async function ensureInstalled(
  job: Job,
  { signal: given, onProgress }: InstallOptions,
): Promise<void> {
  if (isReady(job.folder)) return;
  const began = Date.now();
  const tell = (phase: InstallProgress["phase"]) =>
    onProgress?.({ package: job.requirement, phase, elapsedMs: Date.now() - began });
  const signal = AbortSignal.any([...(given ? [given] : []), AbortSignal.timeout(TIME_LIMIT_MS)]);
  tell("started");
  const timer = setInterval(tell, PROGRESS_MS, "running");
  try {
    const wasBusy = isBusy(job.folder);
    await inTurn(job.folder, signal, async () => {
      if (isReady(job.folder)) return;
      if (wasBusy) await sleep(AFTERLIFE_MS, undefined, { signal });
      await install(job, signal);
    });
    tell("finished");
  } catch (cause) {
    tell("failed");
    if (given?.aborted || !signal.aborted) throw cause;
    throw new YardError("PACKAGE_UNAVAILABLE", `${job.requirement} was not installed within half an hour`);
  } finally {
    clearInterval(timer);
  }
}

function isReady(folder: string): boolean {
  const receipt = readReceipt(folder);
  return receipt !== undefined && isIntact(folder, receipt);
}

/** Whether another process is installing it, or was a moment ago. A lock's holder touches its claim every second. */
function isBusy(folder: string): boolean {
  const isFresh = (claim: string) =>
    Date.now() - lstatSync(join(`${folder}.lock`, claim)).mtimeMs < 2 * AFTERLIFE_MS;
  return quietly(() => readdirSync(`${folder}.lock`).some(isFresh)) ?? false;
}

async function inTurn(folder: string, signal: AbortSignal, work: () => Promise<unknown>): Promise<unknown> {
  for (;;) {
    signal.throwIfAborted();
    try {
      return await withLock(folder, work, { timeoutMs: 200 });
    } catch (error) {
      if (errorCode(error) !== "LOCK_TIMEOUT") throw error;
    }
  }
}

async function install(
  { folder, main, registries, holdsData, fill }: Job,
  signal: AbortSignal,
): Promise<void> {
  const old = `${folder}.old`;
  // If a repair was killed half-way, what it had put aside is the copy that counts.
  remove(existsSync(old) && !readReceipt(folder) ? folder : old);
  if (existsSync(folder)) renameSync(folder, old);
  try {
    mkdirSync(folder);
    await fill(signal);
    if (holdsData && existsSync(join(old, main))) copyAddedFiles(join(old, main), join(folder, main));
    writeReceipt(folder, main, registries);
  } catch (error) {
    remove(folder);
    if (existsSync(old)) renameSync(old, folder);
    throw error;
  }
  remove(old);
}

function remove(folder: string): void {
  rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
}

/** `args` say where and how. The rest overrides the settings that would leave no record of what was installed. */
export async function installWithNpm(
  request: PackageRequest,
  { folder, requirement }: Pick<Job, "folder" | "requirement">,
  args: readonly string[],
  options: InstallerOptions,
): Promise<void> {
  // `npm cache npx` tells a folder of its own by this key.
  writeFileSync(join(folder, "package.json"), JSON.stringify({ _npx: { packages: [requirement] } }));
  const recorded = ["--save-prod", "--package-lock", "--no-package-lock-only", "--no-global"];
  const quiet = ["--no-audit", "--no-fund", "--no-update-notifier", "--loglevel=warn"];
  await runInstaller(request, ["install", ...recorded, ...quiet, ...args, requirement], options);
}

/** By npm's rule: the only program, or the one that has the package's name. */
export function binOf(
  { name, program }: PackageRequest,
  { folder, bin }: Manifest,
): { name: string; file: string } | undefined {
  const programs = isRecord(bin) ? bin : { [basename(name)]: bin };
  const isOnly = new Set(Object.values(programs)).size === 1;
  const chosen = program ?? (isOnly ? (Object.keys(programs)[0] as string) : basename(name));
  const path = programs[chosen];
  if (typeof path !== "string" || !isInside(folder, join(folder, path))) return undefined;
  return { name: basename(chosen), file: join(folder, path) };
}
