import { realpathSync } from "node:fs";
import { delimiter, isAbsolute } from "node:path";
import { isOfSession, type ResolvedServer, type StdioDefinition } from "@mcpyard/config";
import { quietly } from "@mcpyard/core";
import { matchesPattern, POLICY_VARIABLE } from "@mcpyard/policy";

/** Codex puts folders of its own on PATH, one of them new in each session. */
const SESSION_FOLDER = /[/\\]codex-(arg0\w+|path)$/;

/**
 * A shared server outlives the terminal that started it, so it gets none of that one's variables unless its entry
 * sets or lists them. Every other variable reaches it, and so decides who shares it.
 */
export function withoutSession(resolved: ResolvedServer, isOfProject: boolean): ResolvedServer {
  const { args, env: own, inheritEnv } = resolved.definition as StdioDefinition;
  const listed = Array.isArray(inheritEnv) ? [...inheritEnv] : [];
  // The agents that our harness starts stay bound by the profile and the depth of its caller.
  if (args.includes("harness")) listed.push(POLICY_VARIABLE, "MCPYARD_DEPTH");
  const isDropped = (name: string) => isOfSession(name) || (name === "CLAUDE_PROJECT_DIR" && !isOfProject);
  const variables = Object.entries(resolved.env)
    .filter(
      ([name]) =>
        !isDropped(name) || Object.hasOwn(own, name) || listed.some((glob) => matchesPattern(glob, name)),
    )
    .map(([name, value]) => [name, isPath(name) ? withoutSessionFolders(value) : value]);
  return { ...resolved, env: Object.fromEntries(variables) };
}

const isPath = (name: string) => /^PATH$/i.test(name);

function withoutSessionFolders(path: string): string {
  return path
    .split(delimiter)
    .filter((folder) => !SESSION_FOLDER.test(folder))
    .join(delimiter);
}

/** A variable's value, as far as it matters. Nested shells repeat folders on PATH, and fnm links one for each shell. */
export function meaningOf(name: string, value: string): string {
  if (!isPath(name)) return value;
  const real = (folder: string) =>
    isAbsolute(folder) ? (quietly(() => realpathSync.native(folder)) ?? []) : folder;
  return [...new Set(value.split(delimiter).flatMap(real))].join(delimiter);
}
