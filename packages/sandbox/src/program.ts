// Finds the files that make up a program, since it may be installed anywhere, the home folder included.
import { closeSync, existsSync, openSync, readSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve, sep } from "node:path";
import { isInside, quietly } from "@mcpyard/core";
import { findProgram } from "@mcpyard/core/process";
import { type Command, foldersUp } from "@mcpyard/programs";

const INTERPRETER = /^(node|nodejs|bun|deno|tsx|python[\d.]*|ruby|perl|php|java|dotnet|(ba|da|z)?sh)$/;
const SCRIPT = /\.([cm]?[jt]s|py|rb|pl|php|jar|dll|sh)$/;
const ROOT_MARKS = ["package.json", "pyproject.toml", "pyvenv.cfg", "conda-meta", "deno.json", "Gemfile"];
const PREFIX_FOLDERS = ["bin", "lib", "lib64", "libexec"];

/** The file that a command runs, as the system would find it. */
export function locate({ command, cwd, env }: Pick<Command, "command" | "cwd" | "env">): string | undefined {
  const file = command.includes("/") ? resolve(cwd, command) : findProgram(command, env);
  return file && isFile(file) ? resolve(cwd, file) : undefined;
}

/** The paths that must be readable for `file` to run with the command's arguments. None of them holds `home`. */
export function programPaths(file: string, { args, cwd, env }: Command, home: string): string[] {
  const script = INTERPRETER.test(basename(file))
    ? args.map((arg) => resolve(cwd, arg)).find((path) => isFile(path) && isScript(path))
    : undefined;
  const named = interpreterOf(file);
  const interpreter = named && locate({ command: named, cwd, env });
  // The scripts of a movable Python environment find its interpreter only as they run.
  const python = existsSync(join(dirname(file), "../pyvenv.cfg"))
    ? locate({ command: "./python", cwd: dirname(file), env })
    : undefined;
  const programs = [file, interpreter, python].filter((path) => path !== undefined).filter(isExecutable);
  return [...programs, ...(script ? [script] : [])].flatMap((path) => {
    const real = realpathSync.native(path);
    // A Python environment is known by the place of its link, and the rest by where the link leads.
    const environment = dirname(dirname(path));
    const isInEnvironment = existsSync(join(environment, "pyvenv.cfg")) && !isInside(environment, home);
    return [path, ...(isInEnvironment ? [environment] : []), ...installationOf(real, home)];
  });
}

function installationOf(file: string, home: string): string[] {
  const folders = foldersUp(dirname(file)).filter(
    (folder) => !isInside(folder, home) && dirname(folder) !== sep,
  );
  const modules = foldersUp(dirname(file))
    .map((folder) => join(folder, "node_modules"))
    .filter(
      (folder) => /\.[cm]?[jt]s$|\/node_modules\//.test(file) && basename(realOf(folder)) === "node_modules",
    );
  if (file.includes("/node_modules/")) return modules;
  const [folder, prefix] = folders;
  const isPrefix = folder && prefix && basename(folder) === "bin" && existsSync(join(prefix, "lib"));
  const isRoot = (candidate: string) => ROOT_MARKS.some((mark) => existsSync(join(candidate, mark)));
  if (isPrefix && !isRoot(prefix)) {
    const parts = PREFIX_FOLDERS.map((name) => join(prefix, name));
    return [...parts.filter((part) => dirname(realOf(part)) === prefix), ...modules];
  }
  // In the home folder, a loose script's neighbours are more likely the user's documents than its modules.
  const root = folders.find(isRoot) ?? (isInside(home, file) ? undefined : folder);
  return [root ?? file, ...modules];
}

/** Where a path leads, or `""`. A repository can make a link of any folder that it holds. */
function realOf(path: string): string {
  return quietly(() => realpathSync.native(path)) ?? "";
}

function isFile(path: string): boolean {
  return quietly(() => statSync(path).isFile()) ?? false;
}

function isExecutable(path: string): boolean {
  return (statSync(path).mode & 0o111) !== 0;
}

/** Judged by where a link leads, so that a link named `server.js` cannot open up a key. */
export function isScript(path: string): boolean {
  return SCRIPT.test(realpathSync.native(path)) || interpreterOf(path) !== undefined;
}

/** The program that a `#!` line names, also by way of `env` or of the shell line that pip writes for a long path. */
function interpreterOf(file: string): string | undefined {
  const start = Buffer.alloc(512);
  quietly(() => {
    const descriptor = openSync(file, "r");
    readSync(descriptor, start);
    closeSync(descriptor);
  });
  const text = start.toString();
  const [, named] =
    /^#!\/bin\/sh\n'''exec' ["']?(\/[^"'\n]*?)["']? "\$0"/.exec(text) ??
    /^#!\s*(?:\S*\/env\s+(?:-\S+\s+)*)?(\S+)/.exec(text) ??
    [];
  return named;
}
