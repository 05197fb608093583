import { basename, delimiter, dirname, isAbsolute, relative, win32 } from "node:path";
import which from "which";
import { type Env, mergeEnv } from "../env.js";
import { statOf } from "../file-stamps.js";

/** Where PATH has a program. Unlike Windows, it never tries the working folder, which may be a stranger's. */
export function findProgram(command: string, env: Env): string | undefined {
  const { PATH: path = "", PATHEXT: pathExt } = process.platform === "win32" ? mergeEnv(env) : env;
  const folders = path.split(delimiter).flatMap((folder) => folder.replace(/^"(.*)"$/, "$1") || []);
  const found = which.sync(command, { path, pathExt, all: true, nothrow: true }) ?? [];
  if (basename(command) !== command) return found[0];
  return found.find((file) => folders.some((folder) => relative(folder, dirname(file)) === ""));
}

/** The full path of one of Windows' own programs. */
export function systemProgram(name: string): string {
  return win32.join(process.env.SystemRoot ?? "C:\\Windows", "System32", name);
}

/** What to hand to `spawn`, so that on Windows a repository's `npx.cmd` cannot stand in for the installed one. */
export function installedFirst(command: string, env: Env = process.env): string {
  if (process.platform !== "win32" || basename(command) !== command) return command;
  // A missing program gets a full path too, or the working folder would be searched for it.
  return findProgram(command, env) ?? systemProgram(command);
}

/** The same for a line for `cmd.exe`. One that is only a program is quoted, since its path may hold a space. */
export function installedFirstInShell(line: string, env: Env = process.env): string {
  if (process.platform !== "win32") return line;
  const isProgram = /^[\w.+-]+$/.test(line) || (isAbsolute(line) && statOf(line)?.isFile());
  return isProgram ? `"${installedFirst(line, env)}"` : line;
}
