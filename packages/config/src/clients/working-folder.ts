import type { ServerDefinition } from "../entry/schema.js";
import type { Draft } from "./format.js";

// For clients with no `cwd`. The folder and the command are arguments, so neither becomes code.
const SCRIPT = 'cd -- "$0" && exec "$@"';

/** Moves a written entry's `cwd` into its command line. */
export function changeFolderInShell({ cwd, ...entry }: Draft): Draft {
  if (cwd === undefined) return entry;
  return {
    ...entry,
    command: "sh",
    args: ["-c", SCRIPT, cwd, entry.command, ...((entry.args ?? []) as string[])],
  };
}

/** The reverse of `changeFolderInShell`. */
export function changeFolderByKey(definition: ServerDefinition): ServerDefinition {
  if (definition.type !== "stdio" || definition.command !== "sh" || definition.cwd !== undefined)
    return definition;
  const [flag, script, cwd, command, ...args] = definition.args;
  return flag === "-c" && script === SCRIPT && command ? { ...definition, command, args, cwd } : definition;
}
