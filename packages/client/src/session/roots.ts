import { basename, extname, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { expandHome, isInside, isRecord, quietly, realTarget, statOf } from "@mcpyard/core";
import type { Root } from "@modelcontextprotocol/client";
import type { RelayedClient } from "../relayed-client.js";
import type { Target } from "./target.js";

/** The options by which uv, npm and their like are told where the server's own code is. */
const RUNNER_OPTION = /^(--(directory|project|prefix|from|with|with-editable|package|cwd)|-C)$/;
const RUNNER = /^(uvx?|np[mx]|pnp[mx]|yarn|bunx?|poetry|pipx|dotnet|go)(\.\w+)?$/;
const PATH = /^(\.{1,2}|~)([/\\]|$)|^([a-z]:)?[/\\]/i;

/**
 * The folders in the server's command line, or else the project. A file server lets roots replace the
 * folders that it was given, so any wider answer would undo what the user chose to share.
 */
export function rootsOf(target: Target): Root[] {
  const named = foldersInArguments(target);
  const folders = named.length > 0 ? named : [target.server.projectRoot];
  return folders.map((folder) => ({ uri: pathToFileURL(folder).href, name: basename(folder) }));
}

/** A relayed client's own roots, without those that would give the server more than its user chose to. */
export function rootsWithinBounds(answer: unknown, target: Target, { isShared }: RelayedClient): unknown {
  const named = foldersInArguments(target);
  // A program on this machine shares its owner's files, which another caller has no say over.
  const isGuest = isShared && target.resolved.definition.type === "stdio";
  const bounds = named.length === 0 && isGuest ? [target.server.projectRoot] : named;
  if (bounds.length === 0) return answer;
  const isWithin = ({ uri }: Root) =>
    bounds.some((folder) => isInside(realTarget(folder), realTarget(fileURLToPath(uri))));
  const given = isRecord(answer) && Array.isArray(answer.roots) ? answer.roots : [];
  const roots = given.filter((root) => quietly(() => isWithin(root)));
  return { roots: roots.length > 0 ? roots : rootsOf(target) };
}

/** The command line behind `cmd /c`, whose switches would pass for folders. */
function withoutCmd(words: string[]): string[] {
  if (!/(^|[/\\])cmd(\.exe)?$/i.test(words[0] ?? "")) return words;
  const inner = words.slice(words.findIndex((word) => /\/[ck]$/i.test(word)) + 1);
  return inner.length === 1 ? (inner[0] as string).trim().split(/\s+/) : inner;
}

function foldersInArguments({ resolved: { asked: definition, cwd }, settings }: Target): string[] {
  if (definition.type !== "stdio") return [];
  const [command = "", ...args] = withoutCmd([definition.command, ...definition.args]);
  const words = args.flatMap((arg) => /^(--?[\w-]+)=(.*)$/s.exec(arg)?.slice(1) ?? arg);
  // A runner's own options come before the program that it runs.
  let isRunners = RUNNER.test(basename(command));
  const folders = words.flatMap((word, index) => {
    if (word === "" || word.startsWith("-")) return [];
    if (isRunners && RUNNER_OPTION.test(words[index - 1] ?? "")) return [];
    if (isRunners && /^(run|exec|dlx|tool|x)$/.test(word)) return [];
    isRunners = false;
    const path = resolve(cwd, expandHome(word, settings.host.home));
    const found = statOf(path);
    // One that is missing, as on an unplugged drive, is still what the user chose.
    const isMissingFolder = !found && PATH.test(word) && !extname(path) && !word.slice(2).includes(":");
    return found?.isDirectory() || isMissingFolder ? path : [];
  });
  return [...new Set(folders)];
}
