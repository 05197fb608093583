import { isAbsolute, join, relative } from "node:path";
import { canonicalJson } from "@mcpyard/core";
import type { ServerDefinition } from "../entry/schema.js";
import { withOwnCode } from "../variables/own-code.js";
import { mapTemplates } from "../variables/references.js";

export interface FolderCode {
  /** It runs the project that it finds around it, as `npm run` does. */
  readonly runsProject: boolean;
  /** The scripts that it names by a relative path. */
  readonly scripts: readonly string[];
}

/** The code that a user's entry would take from the working folder, which we never let it do. */
export function codeFromFolder(definition: ServerDefinition, home: string): FolderCode | undefined {
  if (definition.type !== "stdio") return undefined;
  // What starts with a variable is taken for a full path.
  const written = mapTemplates(definition, (text) => text.replace(/^(~|\$\{.*\})/, () => join(home, "any")));
  if (isAbsolute(written.cwd ?? ".")) return undefined;
  const cwd = join(home, "any project");
  const safe = withOwnCode(written, { cwd, projectRoot: cwd, home: join(home, written.cwd ?? ".") });
  if (safe.cwd === cwd && canonicalJson(safe.definition) === canonicalJson(written)) return undefined;
  const words = [written.command, ...written.args];
  const pinned = [safe.definition.command, ...safe.definition.args].filter(
    (word) => isAbsolute(word) && word !== home && !words.includes(word),
  );
  return { runsProject: safe.cwd !== cwd, scripts: pinned.map((script) => relative(home, script)) };
}
