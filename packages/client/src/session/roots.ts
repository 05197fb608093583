import { basename, extname, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { expandHome } from "@mcpyard/core";
import type { Root } from "@modelcontextprotocol/client";
import { statOf } from "../file-stamps.js";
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

function foldersInArguments({ resolved: { definition, cwd }, settings }: Target): string[] {
  if (definition.type !== "stdio") return [];
  const words = definition.args.flatMap((arg) => /^(--?[\w-]+)=(.*)$/s.exec(arg)?.slice(1) ?? arg);
  // A runner's own options come before the program that it runs.
  let isRunners = RUNNER.test(basename(definition.command));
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
