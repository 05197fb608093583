import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { isRecord, printable, quietly, readTextFile, YardError } from "@mcpyard/core";
import { type InstallerOptions, runInstaller, sourceArguments } from "./installer.js";
import type { PackageRequest } from "./request.js";

/** A folder and those above it, nearest first. */
export function foldersUp(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...foldersUp(dirname(folder))];
}

export interface Manifest {
  readonly folder: string;
  readonly name: unknown;
  readonly version: string;
  readonly bin: unknown;
}

export function readManifest(folder: string): Manifest | undefined {
  const json = quietly(() => JSON.parse(readTextFile(join(folder, "package.json")) ?? ""));
  return isRecord(json) ? { folder, name: json.name, version: `${json.version}`, bin: json.bin } : undefined;
}

/** The folder whose `node_modules` and settings the runner goes by. */
export function runnerFolder({ options }: PackageRequest, cwd: string): string {
  return resolve(cwd, options.find(([name]) => name === "prefix")?.[1] ?? ".");
}

/** The copy in the project's `node_modules`, where `npx` would run that and fetch nothing. */
export function localCopy(
  { runner, name, wanted, version }: PackageRequest,
  cwd: string,
): Manifest | undefined {
  if (runner !== "npx" || (wanted !== "" && !version)) return undefined;
  const copy = foldersUp(cwd)
    .map((folder) => readManifest(join(folder, "node_modules", name)))
    .find(Boolean);
  return copy?.version === (version ?? copy?.version) ? copy : undefined;
}

/** The project's own program of that name, which `npx` also prefers to a package. */
export function localCommand(
  { runner, name, wanted, program }: PackageRequest,
  cwd: string,
): string | undefined {
  if (runner !== "npx" || wanted !== "" || program) return undefined;
  return foldersUp(cwd)
    .map((folder) => join(folder, "node_modules/.bin", name))
    .find((file) => existsSync(file));
}

/** The version that the request gets from its registry now, or with `latest` the newest one there. */
export async function resolveVersion(
  request: PackageRequest,
  { latest = false, ...options }: InstallerOptions & { latest?: boolean | undefined },
): Promise<string> {
  if (request.version && !latest) return request.version;
  const { runner, name } = request;
  const wanted = latest || request.wanted === "@latest" ? "" : request.wanted;
  let version: unknown;
  if (runner === "npx") {
    const args = ["view", `${name}@${wanted || "latest"}`, "version", "--json", ...sourceArguments(request)];
    const printed = await runInstaller(request, args, options);
    const fitting = [quietly(() => JSON.parse(printed))].flat().map(String);
    version = fitting.sort((a, b) => a.localeCompare(b, "en", { numeric: true })).at(-1);
  } else {
    const args = ["pip", "compile", "-", "--quiet", "--no-deps", "--no-build", ...sourceArguments(request)];
    const printed = await runInstaller(request, args, { ...options, input: name + wanted });
    version = /^[\w.-]+==([\w.!+]+)/m.exec(printed)?.[1];
  }
  if (typeof version === "string" && /^\d[\w.!+-]*$/.test(version)) return version;
  throw new YardError("PACKAGE_UNAVAILABLE", printable(`No version of ${name} fits "${wanted || "latest"}"`));
}
