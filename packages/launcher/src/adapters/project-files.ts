import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { readTextFile, realTarget } from "@mcpyard/core";
import type { AgentRequest } from "./adapter.js";

export interface ProjectFile {
  readonly path: string;
  /** The folder that it applies to. */
  readonly folder: string;
}

/**
 * The files with one of `names` that an agent may find, going up from where it works. Agents differ on
 * where a project ends, so only the home folder is passed over: what lies there is the user's own.
 */
export function projectFiles({ cwd, args, env }: AgentRequest, names: readonly string[]): ProjectFile[] {
  // An argument such as `--cd ../other` moves the agent, so any that names a folder counts.
  const named = args.map((arg) => resolve(cwd, arg.replace(/^(--[\w-]+=|-C=?)/, "")));
  const home = env.HOME && realTarget(env.HOME);
  const folders = new Set<string>();
  for (const start of [cwd, ...named.filter((path) => existsSync(join(path, "/")))]) {
    for (let folder = realTarget(start); !folders.has(folder); folder = dirname(folder)) folders.add(folder);
  }
  return [...folders]
    .flatMap((folder) => (folder === home ? [] : names.map((name) => ({ path: join(folder, name), folder }))))
    .filter(({ path }) => existsSync(path));
}

/** What `parse` makes of a file, or nothing if it cannot be read or parsed. */
export function parseFile<T>({ path }: ProjectFile, parse: (text: string) => T): T | undefined {
  try {
    return parse(readTextFile(path) ?? "");
  } catch {
    return undefined;
  }
}

export function ungatedWarning({ path }: ProjectFile, consequence: string): string {
  return `${path} may define servers that have not passed the trust gate, so ${consequence}. Move them to .mcp.json`;
}
