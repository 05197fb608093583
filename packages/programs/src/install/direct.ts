// The package goes where `npx` itself keeps it. Many servers store their data beside their code, so any other
// place would lose that data on the way from `npx`, and on the way back.
import { createHash } from "node:crypto";
import { existsSync, rmSync, statSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { errorCode, errorMessage, type Host, quietly, readTextFile, resolveHost } from "@mcpyard/core";
import { type Command, optionArguments, type PackageRequest, parsePackageRequest } from "../request.js";
import { foldersUp, readManifest, runnerFolder } from "../version.js";
import { copyAddedFiles, lastUsedCopy } from "./data.js";
import { binOf, ensureInstalled, type InstallOptions, installWithNpm, type Job } from "./install.js";
import { type NpmView, npmView } from "./npm-view.js";
import { doubt, readReceipt, writeReceipt } from "./receipt.js";
import { placeOn } from "./store.js";

const PLAIN_OPTIONS = /^(yes|quiet|silent|prefix|(@.+:)?registry)$/;
/** `npx` touches its lock every second. */
const NPX_LOCK_MS = 5_000;

/** A command that starts an installed program without its runner. */
export interface DirectCommand extends Command {
  /** Call it if the program fails. All of its files are then checked before its next start. */
  doubt(): void;
}

/**
 * What an `npx` command at an exact version would start in the end, installed if need be, with the variables that
 * `npx` would give it. `undefined` for any other command, and wherever `npx` might do something else: run it as it is.
 */
export async function directCommand(
  command: Command,
  options: InstallOptions = {},
): Promise<DirectCommand | undefined> {
  const request = parsePackageRequest(command.command, command.args);
  if (request?.runner !== "npx" || request.wanted !== request.version) return undefined;
  if (!request.options.every(([name]) => PLAIN_OPTIONS.test(name))) return undefined;
  const host = resolveHost(options);
  function leaveToNpx(error: unknown): undefined {
    options.signal?.throwIfAborted();
    host.logger.debug(`${request?.name} is left to npx: ${errorMessage(error)}`);
  }
  const view = await npmView(command, request, host, options.signal).catch(leaveToNpx);
  if (!view || view.isCustomised || isInstalledElsewhere(request, command, view)) return undefined;
  const { job, isApart } = plan(request, command, view, host);
  const { folder, main } = job;
  try {
    if (!isApart && !readReceipt(folder)) adopt(job);
    await ensureInstalled(job, options);
  } catch (error) {
    // `npx` would take the other registry's copy, or keep files that are cut short.
    if (isApart || errorCode(error) === "FILE_UNWRITABLE") throw error;
    return leaveToNpx(error);
  }
  // A process with other registries may have been first.
  if (!isApart && !isFrom(folder, view.registries)) return directCommand(command, options);
  const manifest = readManifest(join(folder, main));
  const bins = join(folder, "node_modules/.bin");
  const name = request.program ?? (manifest && binOf(request, manifest)?.name);
  if (!name || !existsSync(join(bins, name))) return undefined;
  const env = { ...command.env, ...view.variables };
  return {
    command: join(bins, name),
    args: request.args,
    cwd: command.cwd,
    env: { ...env, PATH: bins + delimiter + env.PATH, PWD: command.cwd, npm_lifecycle_script: name },
    doubt: () => doubt(folder),
  };
}

/** `npx` prefers the project itself, its `node_modules`, and a global install. */
function isInstalledElsewhere(request: PackageRequest, { cwd }: Command, { variables }: NpmView): boolean {
  const around = foldersUp(runnerFolder(request, cwd));
  const holders = [...around, join(variables.npm_config_global_prefix ?? "/", "lib")];
  return [...around, ...holders.map((folder) => join(folder, "node_modules", request.name))]
    .map(readManifest)
    .some((copy) => copy?.name === request.name && copy.version === request.version);
}

function plan(request: PackageRequest, { cwd, env }: Command, view: NpmView, host: Host) {
  const { npm, registries, variables } = view;
  const requirement = `${request.name}@${request.version}`;
  const usual = join(view.cache, "_npx", createHash("sha512").update(requirement).digest("hex").slice(0, 16));
  const isApart = !isFrom(usual, registries);
  const folder = isApart ? placeOn("programs", request.name, [requirement, registries], host) : usual;
  const main = join("node_modules", request.name);
  async function fill(signal: AbortSignal): Promise<void> {
    // Under `--prefix`, npm looks for the project's settings there, and for the global ones too.
    const [settings, link] = [
      join(variables.npm_config_local_prefix ?? cwd, ".npmrc"),
      join(folder, ".npmrc"),
    ];
    if (settings !== view.userconfig && existsSync(settings)) symlinkSync(settings, link);
    const given = optionArguments(request.options.filter(([name]) => name.endsWith("registry")));
    const args = [`--prefix=${folder}`, `--globalconfig=${view.globalconfig}`, ...given];
    await installWithNpm(request, { folder, requirement }, args, { cwd, env, signal, npm });
    rmSync(link, { force: true });
    // A repair brings its own data.
    if (existsSync(`${folder}.old`)) return;
    const unpinned = lastUsedCopy(
      view.cache,
      request,
      (other) => other !== folder && isFrom(other, registries),
    );
    if (unpinned) copyAddedFiles(unpinned, join(folder, main));
  }
  return { job: { requirement, folder, main, registries, holdsData: true, fill }, isApart };
}

interface Locked {
  readonly resolved?: string;
  readonly dependencies?: Record<string, string>;
}

/** By their folders. npm writes this list once it has installed them all and run their scripts. */
function packagesIn(folder: string): [path: string, Locked][] | undefined {
  const file = join(folder, "node_modules/.package-lock.json");
  return quietly(() => Object.entries<Locked>(JSON.parse(readTextFile(file) ?? "").packages));
}

/** Takes over a whole copy that `npx` has installed. Throws while `npx` is at work on it. */
function adopt({ folder, main }: Job): void {
  const lock = statSync(join(folder, "concurrency.lock"), { throwIfNoEntry: false });
  if (lock && Date.now() - lock.mtimeMs < NPX_LOCK_MS) throw new Error("npx is installing it");
  const isOurWork = [".lock", ".old"].some((end) => existsSync(folder + end));
  if (!isOurWork && packagesIn(folder)?.every(([path]) => existsSync(join(folder, path, "package.json"))))
    writeReceipt(folder, main);
}

/** `npx` has one folder for a name and version, whichever registry filled it. */
function isFrom(folder: string, registries: NpmView["registries"]): boolean {
  const recorded = readReceipt(folder)?.registries;
  if (JSON.stringify(recorded) === JSON.stringify(registries)) return true;
  const packages = packagesIn(folder) ?? [];
  if (recorded && packages.length === 0) return false;
  const named = new Set(packages.flatMap(([, { dependencies = {} }]) => Object.values(dependencies)));
  return packages.every(([path, { resolved = "" }]) => {
    const registry = registryOf(path, registries);
    if (recorded) return registryOf(path, recorded) === registry;
    return !resolved.startsWith("http") || named.has(resolved) || resolved.startsWith(registry);
  });
}

function registryOf(path: string, registries: NpmView["registries"]): string {
  const [, scope] = /(@[^/]+)\/[^/]+$/.exec(path) ?? [];
  return `${registries[`${scope}:registry`] ?? registries.registry}`.replace(/\/*$/, "/");
}
