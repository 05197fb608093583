import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { type Env, quietly, readTextFile } from "@mcpyard/core";
import type { PackageRequest } from "./request.js";
import { foldersUp, runnerFolder } from "./version.js";

type Option = PackageRequest["options"][number];

const VARIABLES = {
  npx: /^npm_config_((?:@[\w.-]+:)?registry)$/i,
  uvx: /^UV_((?:DEFAULT_|EXTRA_)?INDEX(?:_URL)?|FIND_LINKS)$/,
};

/**
 * The request, with the registries that its variables and its project name made into options. The installer runs
 * with neither, since they can make it run code, and without this it would take a namesake from the public registry.
 */
export function withItsSources(
  request: PackageRequest,
  { cwd, env }: { cwd: string; env: Env },
): PackageRequest {
  const { runner } = request;
  const fromVariables = Object.entries(env).flatMap(([variable, value]): Option[] => {
    const name = VARIABLES[runner].exec(variable)?.[1];
    return name && value
      ? [[runner === "uvx" ? name.toLowerCase().replaceAll("_", "-") : name.toLowerCase(), value]]
      : [];
  });
  const found = [
    ...request.options,
    ...fromVariables,
    ...(runner === "npx" ? fromNpmrc(runnerFolder(request, cwd)) : []),
  ];
  const options = found
    .filter(
      ([name], index) =>
        index < request.options.length || found.findIndex(([other]) => other === name) === index,
    )
    .map(
      ([name, value]): Option =>
        name === "find-links" && value && !value.includes("://")
          ? [name, resolve(cwd, value)]
          : [name, value],
    );
  return { ...request, options };
}

function fromNpmrc(folder: string): Option[] {
  const isRoot = (each: string) =>
    ["package.json", "node_modules"].some((name) => existsSync(join(each, name)));
  const text =
    quietly(() => readTextFile(join(foldersUp(folder).find(isRoot) ?? folder, ".npmrc"), 1024 * 1024)) ?? "";
  const lines = text.matchAll(/^\s*((?:@[\w.-]+:)?registry)\s*=\s*["']?([^\s"']+)/gm);
  return Array.from(lines, ([, name = "", value = ""]): Option => [name, value]).reverse();
}
