// Many servers keep their data beside their code. A pin or a sandbox starts another copy of that code, so the data must follow.
import { cpSync, lstatSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { type HostOptions, quietly, resolveHost } from "@mcpyard/core";
import { runInstaller } from "../installer.js";
import type { PackageRequest } from "../request.js";
import { readManifest } from "../version.js";

/** Replaces nothing. */
export function copyAddedFiles(from: string, to: string): void {
  const filter = (source: string, target: string) =>
    basename(source) !== "node_modules" &&
    (lstatSync(target, { throwIfNoEntry: false })?.isDirectory() ?? true);
  cpSync(from, to, { recursive: true, verbatimSymlinks: true, filter });
}

/** `npx` has a folder for each way to write a version. Of those that hold this one, the package that was written to last. */
export function lastUsedCopy(
  npmCache: string,
  { name, version }: Pick<PackageRequest, "name" | "version">,
  isFit: (folder: string) => boolean = () => true,
): string | undefined {
  const shelf = join(npmCache, "_npx");
  const copies = (quietly(() => readdirSync(shelf)) ?? []).flatMap((hash) => {
    const copy = join(shelf, hash, "node_modules", name);
    if (!/^[\da-f]+$/.test(hash) || readManifest(copy)?.version !== version || !isFit(join(shelf, hash)))
      return [];
    return { copy, at: quietly(() => lastWrite(copy)) ?? 0 };
  });
  return copies.sort((a, b) => b.at - a.at)[0]?.copy;
}

function lastWrite(path: string): number {
  const stats = lstatSync(path);
  if (!stats.isDirectory()) return stats.mtimeMs;
  const within = readdirSync(path).filter((name) => name !== "node_modules");
  return within.reduce((last, name) => Math.max(last, lastWrite(join(path, name))), 0);
}

/** Gives a fresh copy of a package the files that the same version has added beside its code under `npx`. */
export async function bringDataFromNpx(
  request: PackageRequest,
  packageFolder: string,
  options: HostOptions & { signal?: AbortSignal | undefined },
): Promise<void> {
  const { env, home } = resolveHost(options);
  const ask = ["config", "get", "cache", "--no-update-notifier"];
  const cache = await runInstaller(request, ask, { env, cwd: home, signal: options.signal });
  const version = readManifest(packageFolder)?.version;
  const used = version && lastUsedCopy(cache.trim(), { name: request.name, version });
  if (used) copyAddedFiles(used, packageFolder);
}
