import { basename, delimiter, dirname, relative, win32 } from "node:path";
import which from "which";
import type { Env } from "../host.js";

/** Where PATH has a program. Unlike Windows, it never tries the working folder, which may be a stranger's. */
export function findProgram(command: string, env: Env): string | undefined {
  const path = env.PATH ?? env.Path ?? "";
  const folders = path.split(delimiter).flatMap((folder) => folder.replace(/^"(.*)"$/, "$1") || []);
  const found = which.sync(command, { path, all: true, nothrow: true }) ?? [];
  if (basename(command) !== command) return found[0];
  return found.find((file) => folders.some((folder) => relative(folder, dirname(file)) === ""));
}

/** What to hand to `spawn`, so that on Windows a repository's `npx.cmd` cannot stand in for the installed one. */
export function installedFirst(command: string, env: Env = process.env): string {
  if (process.platform !== "win32" || basename(command) !== command) return command;
  // A missing program gets a full path too, or the working folder would be searched for it. A shell's line is left alone.
  const nowhere =
    /^[\w.+-]+$/.test(command) && win32.join(env.SystemRoot ?? "C:\\Windows", "System32", command);
  return findProgram(command, env) ?? (nowhere || command);
}
