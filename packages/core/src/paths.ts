import { readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { errorCode } from "./errors.js";

/** Replaces a leading `~` with the home folder. */
export function expandHome(path: string, home: string): string {
  return /^~($|[/\\])/.test(path) ? join(home, path.slice(1)) : path;
}

/** Whether `path` is `folder` or lies below it. Links are not followed: pass real paths. */
export function isInside(folder: string, path: string): boolean {
  const route = relative(folder, path);
  return route !== ".." && !route.startsWith(`..${sep}`) && !isAbsolute(route);
}

/** Where a write to `path` would land: its real path, even if it is missing or a dangling link. */
export function realTarget(path: string): string {
  try {
    return realpathSync.native(path);
  } catch (error) {
    if (errorCode(error) !== "ENOENT" || dirname(path) === path) throw error;
  }
  const folder = realTarget(dirname(path));
  const file = join(folder, basename(path));
  let link: string;
  try {
    link = readlinkSync(file);
  } catch {
    return file;
  }
  return realTarget(resolve(folder, link));
}
