// A confined `npx` would need the registry at every start. So the package is installed outside, with none of
// its own code run, and the installed program is confined.
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, join } from "node:path";
import {
  errorCode,
  isInside,
  isRecord,
  printable,
  quietly,
  readTextFile,
  replaceFile,
  sha256,
  YardError,
} from "@mcpyard/core";
import { type InstallerOptions, runInstaller, sourceArguments } from "./installer.js";
import type { PackageRequest } from "./request.js";
import {
  localCommand,
  localCopy,
  type Manifest,
  readManifest,
  resolveVersion,
  runnerFolder,
} from "./version.js";

/** How long a package that names no exact version stays at the one that was found. */
const VERSION_AGE_MS = 24 * 3_600_000;
/** An install that was killed leaves its draft behind. */
const DRAFT_AGE_MS = 3_600_000;

export interface InstallOptions extends InstallerOptions {
  /** Where the command was to run. */
  cwd: string;
  /** Holds a folder for each installed package. */
  store: string;
  /** Runs the install scripts in a folder, confined. */
  build(folder: string): Promise<void>;
}

export interface Installed {
  readonly file: string;
  /** Its folder in the store, unless the project has its own copy. */
  readonly folder?: string;
  /** The package itself within that, for a package of npm's. */
  readonly packageFolder?: string | undefined;
}

export async function installedProgram(request: PackageRequest, options: InstallOptions): Promise<Installed> {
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
  const local = copy ? binOf(request, copy) : localCommand(request, cwd);
  if (local) return { file: local };
  const { runner, name, program } = request;
  const outside = { ...options, cwd: options.store };
  mkdirSync(options.store, { recursive: true, mode: 0o700 });
  const requirement = request.requirement(await versionOf(request, outside));
  const folder = join(options.store, keyOf(request, requirement));
  if (!existsSync(folder)) await install(request, requirement, folder, outside);
  const manifest = runner === "npx" ? readManifest(join(folder, "node_modules", name)) : undefined;
  const file =
    runner === "npx" ? manifest && binOf(request, manifest) : join(folder, "bin", basename(program ?? name));
  if (file && existsSync(file)) return { file, folder, packageFolder: manifest?.folder };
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

/** By npm's rule: the only program, or the one that has the package's name. */
function binOf({ name, program }: PackageRequest, { folder, bin }: Manifest): string | undefined {
  const programs = isRecord(bin) ? bin : { [basename(name)]: bin };
  const files = new Set(Object.values(programs));
  const file = !program && files.size === 1 ? [...files][0] : programs[program ?? basename(name)];
  return typeof file === "string" && isInside(folder, join(folder, file)) ? join(folder, file) : undefined;
}

function keyOf(request: PackageRequest, requirement: string): string {
  const options = request.options.filter(([name]) => name !== "prefix" && name !== "yes");
  const identity = JSON.stringify([request.runner, requirement, options, process.versions.modules]);
  return `${request.name.replace(/\W+/g, "-").replace(/^-/, "").slice(0, 64)}-${sha256(identity).slice(0, 16)}`;
}

async function versionOf(request: PackageRequest, options: InstallOptions): Promise<string> {
  if (request.version) return request.version;
  const file = join(options.store, `${keyOf(request, `${request.name} ${request.wanted}`)}.version`);
  const known = readTextFile(file);
  if (known && Date.now() - statSync(file).mtimeMs < VERSION_AGE_MS) return known;
  try {
    const version = await resolveVersion(request, options);
    await replaceFile(file, version);
    return version;
  } catch (error) {
    // Offline, the copy that is there will do.
    if (known && errorCode(error) === "PACKAGE_UNAVAILABLE") return known;
    throw error;
  }
}

async function install(
  request: PackageRequest,
  requirement: string,
  folder: string,
  options: InstallOptions,
) {
  removeOldDrafts(options.store);
  const draft = mkdtempSync(join(options.store, "draft-"));
  try {
    if (request.runner === "npx") await installWithNpm(request, requirement, draft, options);
    else await installWithUv(request, requirement, draft, options);
    renameSync(draft, folder);
  } catch (error) {
    rmSync(draft, { recursive: true, force: true });
    // Another process may have installed it meanwhile.
    if (!existsSync(folder)) throw error;
  }
}

async function installWithNpm(
  request: PackageRequest,
  requirement: string,
  folder: string,
  options: InstallOptions,
) {
  writeFileSync(join(folder, "package.json"), "{}");
  // Without git, since npm runs the scripts of a dependency from git whatever it is told.
  const inert = ["--ignore-scripts", "--git=false", "--no-audit", "--no-fund", "--package-lock"];
  await runInstaller(
    request,
    ["install", "--prefix", folder, ...inert, ...sourceArguments(request), requirement],
    options,
  );
  if (readTextFile(join(folder, "package-lock.json"))?.includes('"hasInstallScript": true'))
    await options.build(folder);
}

async function installWithUv(
  request: PackageRequest,
  requirement: string,
  folder: string,
  options: InstallOptions,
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

function removeOldDrafts(store: string): void {
  for (const name of readdirSync(store).filter((each) => each.startsWith("draft-"))) {
    const draft = join(store, name);
    quietly(() => Date.now() - statSync(draft).mtimeMs > DRAFT_AGE_MS && rmSync(draft, { recursive: true }));
  }
}

/**
 * Many servers keep their data beside their code, which `npx` lets them. So each gets a copy of its own to
 * write to. Nothing outside the sandbox ever reads that.
 */
export function writableCopy(packageFolder: string, copies: string): string {
  const copy = join(copies, sha256(packageFolder).slice(0, 16));
  if (existsSync(copy)) return copy;
  mkdirSync(copies, { recursive: true, mode: 0o700 });
  removeOldDrafts(copies);
  const draft = mkdtempSync(join(copies, "draft-"));
  try {
    cpSync(packageFolder, draft, { recursive: true, verbatimSymlinks: true });
    renameSync(draft, copy);
  } catch (error) {
    rmSync(draft, { recursive: true, force: true });
    if (!existsSync(copy)) throw error;
  }
  return copy;
}
