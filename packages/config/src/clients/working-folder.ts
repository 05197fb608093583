import type { ServerDefinition } from "../entry/schema.js";

// For clients with no `cwd`. The folder and the command are arguments, so neither becomes code.
const SCRIPT = 'cd -- "$0" && exec "$@"';

/** Moves `cwd` into the command line. Windows has no `sh`, so there it stays, to be reported as lost. */
export function changeFolderInShell(definition: ServerDefinition): ServerDefinition {
  if (definition.type !== "stdio" || definition.cwd === undefined || process.platform === "win32")
    return definition;
  const { cwd, ...rest } = definition;
  return { ...rest, command: "sh", args: ["-c", SCRIPT, cwd, definition.command, ...definition.args] };
}

/** The reverse of `changeFolderInShell`. */
export function changeFolderByKey(definition: ServerDefinition): ServerDefinition {
  if (definition.type !== "stdio" || definition.command !== "sh" || definition.cwd !== undefined)
    return definition;
  const [flag, script, cwd, command, ...args] = definition.args;
  return flag === "-c" && script === SCRIPT && command ? { ...definition, command, args, cwd } : definition;
}
