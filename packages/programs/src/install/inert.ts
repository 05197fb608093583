// A confined `npx` would need the registry at every start. So the package is installed outside, with none of
// its own code run, and the installed program is confined.
import { existsSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import {
  errorCode,
  type Host,
  printable,
  quietly,
  readTextFile,
  resolveHost,
  YardError,
} from "@mcpyard/core";
import { type InstallerOptions, runInstaller, sourceArguments } from "../installer.js";
import { type PackageRequest, parsePackageRequest } from "../request.js";
import { localCommand, localCopy, readManifest, resolveVersion, runnerFolder } from "../version.js";
import { binOf, ensureInstalled, type InstallOptions, installWithNpm, type Job } from "./install.js";
import { doubt } from "./receipt.js";
import { keepAnswer, placeOn } from "./store.js";

/** How long a package that names no exact version stays at the one that was found. */
const VERSION_AGE_MS = 24 * 3_600_000;

type Place = Pick<Job, "folder" | "requirement">;

interface InertOptions extends InstallOptions {
  /** Where the command was to run. */
  cwd: string;
  /** Runs the install scripts in a folder, confined. */
  build(folder: string, signal: AbortSignal): Promise<void>;
}

/** An installed program that has not been run. */
export interface InertProgram {
  readonly file: string;
  /** Its folder in the store, unless the project has its own copy. */
  readonly folder?: string;
  /** The package itself within that, for a package of npm's. */
  readonly packageFolder?: string | undefined;
  /** Its name, version and source, which stay the same when its folder changes, as with a new Node. */
  readonly release?: string;
  /** Call it if the program fails. All of its files are then checked before its next start. */
  doubt?(): void;
}

/** Installs a package for a sandbox: with the user's own settings alone, and leaving its scripts to `build`. */
export async function inertProgram(request: PackageRequest, options: InertOptions): Promise<InertProgram> {
  const [unsupported] = request.options.find(isUnsupported) ?? [];
  if (unsupported) {
    throw new YardError(
      "SANDBOX_UNAVAILABLE",
      `Under a sandbox, ${request.runner} cannot take this "${printable(unsupported)}" option`,
      {
        hint: "Install the package yourself, and make its program the command.",
      },
    );
  }
  const cwd = runnerFolder(request, options.cwd);
  const copy = localCopy(request, cwd);
  const local = copy ? binOf(request, copy)?.file : localCommand(request, cwd);
  if (local) return { file: local };
  const { runner, name, program } = request;
  const host = resolveHost(options);
  const requirement = request.requirement(await versionOf(request, host, options.signal));
  const folder = placeOn("programs", name, identityOf(request, requirement), host);
  const main = join("node_modules", name);
  async function fill(signal: AbortSignal): Promise<void> {
    const [place, { env }] = [{ folder, requirement }, host];
    if (runner === "uvx") return installWithUv(request, place, { env, cwd: dirname(folder), signal });
    // Without git, since npm runs the scripts of a dependency from git whatever it is told.
    const inert = ["--ignore-scripts", "--git=false", "--no-workspaces", ...sourceArguments(request)];
    await installWithNpm(request, place, inert, { env, cwd: folder, signal });
    if (readTextFile(join(folder, "package-lock.json"))?.includes('"hasInstallScript": true'))
      await options.build(folder, signal);
  }
  await ensureInstalled({ requirement, folder, main, fill }, options);
  const manifest = runner === "npx" ? readManifest(join(folder, main)) : undefined;
  const file =
    runner === "npx"
      ? manifest && binOf(request, manifest)?.file
      : join(folder, "bin", basename(program ?? name));
  const release = [requirement, ...sourceArguments(request)].join(" ");
  if (file && existsSync(file))
    return { file, folder, packageFolder: manifest?.folder, release, doubt: () => doubt(folder) };
  throw new YardError(
    "COMMAND_NOT_FOUND",
    printable(`${requirement} has no program named ${program ?? name}`),
  );
}

/** Whether an option changes what is installed or how it runs, in a way that is not carried over. */
function isUnsupported([name, value = ""]: PackageRequest["options"][number]): boolean {
  // A path would be run or built, outside the sandbox.
  if (name === "python") return !/^(python)?\d[\d.]*$/.test(value);
  if (name === "with") return !/^\w[\w.,[\]=<>~!* -]*$/.test(value);
  return /^(with-.*|(build-)?constraints?|overrides?|env-file|directory|workspace|node-options|userconfig|config-file)$/.test(
    name,
  );
}

function identityOf(request: PackageRequest, requirement: string): unknown {
  const options = request.options.filter(([name]) => name !== "prefix" && name !== "yes");
  return [request.runner, requirement, options, process.versions.modules];
}

async function versionOf(
  request: PackageRequest,
  host: Host,
  signal: AbortSignal | undefined,
): Promise<string> {
  if (request.version) return request.version;
  const file = placeOn(
    "answers",
    request.name,
    identityOf(request, `${request.name} ${request.wanted}`),
    host,
  );
  // Anything but an exact version is damage, and would start another copy, without the server's data.
  const known = quietly(
    () =>
      parsePackageRequest(request.runner, [request.requirement(readTextFile(file)?.trim() ?? "")])?.version,
  );
  if (known && Date.now() - statSync(file).mtimeMs < VERSION_AGE_MS) return known;
  try {
    const version = await resolveVersion(request, { env: host.env, cwd: dirname(file), signal });
    await keepAnswer(file, version, host);
    return version;
  } catch (error) {
    // Offline, the copy that is there will do.
    if (known && errorCode(error) === "PACKAGE_UNAVAILABLE") return known;
    throw error;
  }
}

async function installWithUv(
  request: PackageRequest,
  { folder, requirement }: Place,
  options: InstallerOptions,
) {
  const given = (option: string) =>
    request.options.flatMap(([name, value]) => (name === option && value) || []);
  const python = given("python").flatMap((version) => ["--python", version]);
  await runInstaller(
    request,
    ["venv", "--quiet", "--no-project", "--relocatable", ...python, folder],
    options,
  );
  // Wheels only, since building a source package runs its code. Copies, since links would lead into uv's cache.
  const inert = ["--quiet", "--no-build", "--compile-bytecode", "--link-mode=copy", "--python", folder];
  const extras = given("with");
  await runInstaller(
    request,
    ["pip", "install", ...inert, ...sourceArguments(request), requirement, ...extras],
    options,
  );
}
