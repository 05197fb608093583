import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { parseDocument } from "@mcpyard/config";
import { quietly, readTextFile, realTarget, resolveHost } from "@mcpyard/core";
import type { AgentPlace } from "./adapter.js";
import { type Table, tableAt } from "./fields.js";

export interface ProjectFile {
  readonly path: string;
  /** The folder that it applies to. */
  readonly folder: string;
}

export function homeOf({ env }: AgentPlace): string {
  return realTarget(resolveHost({ env }).home);
}

/** Every folder from where an agent may work up to the root, nearest first. Agents differ on where a project ends. */
export function foldersAbove({ cwd, leadingArgs, args }: AgentPlace): string[] {
  // An argument such as `--cd ../other` moves the agent, so any that names a folder counts.
  const named = [...leadingArgs, ...args].map((arg) => resolve(cwd, arg.replace(/^(--[\w-]+=|-C=?)/, "")));
  const folders = new Set<string>();
  for (const start of [cwd, ...named.filter((path) => existsSync(join(path, "/")))]) {
    for (let folder = realTarget(start); !folders.has(folder); folder = dirname(folder)) folders.add(folder);
  }
  return [...folders];
}

export function filesIn(folders: readonly string[], names: readonly string[]): ProjectFile[] {
  // Joined only if it exists: so many `join`s would wake the optimizing compiler.
  return folders.flatMap((folder) =>
    names
      .filter((name) => existsSync(`${folder}/${name}`))
      .map((name) => ({ path: join(folder, name), folder })),
  );
}

/** The files with one of `names` that an agent may find. What lies in the home folder is the user's own. */
export function projectFiles(place: AgentPlace, names: readonly string[]): ProjectFile[] {
  const home = homeOf(place);
  return filesIn(
    foldersAbove(place).filter((folder) => folder !== home),
    names,
  );
}

/** What `parse` makes of a file, or nothing if it cannot be read or parsed. */
export function parseFile<T>(path: string, parse: (text: string) => T): T | undefined {
  return quietly(() => parse((readTextFile(path) ?? "").replace(/^\uFEFF/, "")));
}

/** The object in a JSON file, or an empty one. */
export function jsonIn(path: string): Table {
  const parse = (text: string) =>
    quietly(() => JSON.parse(text)) ?? parseDocument(text, path, { keepNumbers: true }).value;
  return tableAt(parseFile(path, parse));
}

export function ungatedWarning(path: string, consequence: string): string {
  return `${path} may define servers that have not passed the trust gate, so ${consequence}. Move them to .mcp.json`;
}
