import { isAbsolute, relative, resolve } from "node:path";
import {
  entryJson,
  findProject,
  hasRelativePath,
  isPlainlyRelative,
  isRelativePath,
  parseEntry,
  type WritableScope,
} from "@mcpyard/config";
import { escapeTemplate, type Host, realTarget } from "@mcpyard/core";

/** An entry whose relative paths go on meaning what they did in the working folder, wherever it is later run from. */
export function anchored(raw: unknown, scope: WritableScope, host: Host): unknown {
  const content = parseEntry(raw);
  const { definition } = content;
  const { cwd } = definition;
  if (cwd !== undefined && (isAbsolute(cwd) || /^(~|\$\{)/.test(cwd))) return raw;
  const here = realTarget(host.cwd);
  const { root } = findProject(here, host.home);
  if (scope !== "user" && here === root) return raw;
  if (cwd === undefined && !hasRelativePath(definition, here)) return raw;

  const fromRoot = (path: string) =>
    escapeTemplate(relative(root, resolve(here, path)).replaceAll("\\", "/")) || ".";
  const anchor = (path: string) => (scope === "user" ? escapeTemplate(resolve(here, path)) : fromRoot(path));
  const json = entryJson(content);
  if (definition.type === "stdio" && definition.envFile && isRelativePath(definition.envFile, here))
    json.envFile = anchor(definition.envFile);
  if (scope === "project" && cwd === undefined && definition.type === "stdio") {
    // Other clients read this file, and some know no `cwd`. So plain paths are rewritten where that is enough.
    const move = (word: string) =>
      isPlainlyRelative(word) ? `./${fromRoot(word)}`.replace(/^\.\/\.$/, ".") : word;
    const rest = (word: string) => (isPlainlyRelative(word) ? "" : word);
    const { command, args, env } = definition;
    if (!hasRelativePath({ type: "stdio", command: rest(command), args: args.map(rest), env }, here))
      return { ...json, command: move(command), args: args.map(move) };
  }
  return { ...json, cwd: anchor(cwd ?? ".") };
}
