import { existsSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { canonicalJson } from "@mcpyard/core";
import type { ServerDefinition } from "../entry/schema.js";
import { withOwnCode } from "../variables/own-code.js";
import { mapTemplates } from "../variables/references.js";

/**
 * Whether a user's entry would take code from the working folder, which we never let it do. With
 * `own` it has that code elsewhere too, and with `project's` it has none but the folder's.
 */
export function codeFromFolder(definition: ServerDefinition, home: string): "own" | "project's" | undefined {
  if (definition.type !== "stdio") return undefined;
  // What starts with a variable is taken for a full path.
  const written = mapTemplates(definition, (text) => text.replace(/^(~|\$\{.*\})/, () => join(home, "any")));
  if (isAbsolute(written.cwd ?? ".")) return undefined;
  const cwd = join(home, "any project");
  const safe = withOwnCode(written, { cwd, projectRoot: cwd, home: join(home, written.cwd ?? ".") });
  if (safe.cwd !== cwd) return "project's";
  const [before, after] = [written, safe.definition].map(({ command, args }) => [command, ...args]) as [
    string[],
    string[],
  ];
  const pinned = after.filter((word) => word.startsWith(home) && !before.includes(word));
  if (!pinned.every((file) => existsSync(file))) return "project's";
  return canonicalJson(safe.definition) === canonicalJson(written) ? undefined : "own";
}
