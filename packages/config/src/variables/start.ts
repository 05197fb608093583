// How an entry starts once its variables are filled in: with its scripts made safe, and with no code of the folder's.
import { isAbsolute, resolve } from "node:path";
import { expandHome, fillTemplate, type Host, mapValues, type Reference } from "@mcpyard/core";
import type { RemoteDefinition, ServerDefinition, StdioDefinition } from "../entry/schema.js";
import { realOrAsIs } from "../project.js";
import { withOwnCode } from "./own-code.js";
import type { Resolvable } from "./resolvable.js";
import { runsFolder } from "./runners.js";
import { scriptIndex, scriptWithVariables, VALUE_PREFIX } from "./shell.js";
import { windowsScriptOf, windowsScriptWithVariables } from "./windows-shells.js";

interface Place {
  readonly cwd: string;
  readonly realCwd: string;
  /** Where the user's own relative paths start, unless the entry has chosen a folder itself. */
  readonly home: string;
  /** Whether it is the user's entry, in a folder that may be a stranger's. */
  readonly isAway: boolean;
}

interface Start {
  readonly definition: ServerDefinition;
  readonly asked: ServerDefinition;
  readonly cwd: string;
  /** The variables that it gets on top of those that it inherits. */
  readonly own: Record<string, string>;
}

export function placeOf(server: Resolvable, filled: ServerDefinition, cwd: string, host: Host): Place {
  const home = resolve(realOrAsIs(host.home), filled.cwd ?? ".");
  const realCwd = realOrAsIs(cwd);
  const hasOwnFolder = isAbsolute(expandHome(filled.cwd ?? ".", host.home));
  return { cwd, realCwd, home, isAway: Boolean(server.isVisitor) && !hasOwnFolder && realCwd !== home };
}

export function remoteStart(server: Resolvable, filled: RemoteDefinition, place: Place, host: Host): Start {
  const { home, isAway } = place;
  const definition = { ...filled };
  definition.headersHelper &&= definition.headersHelper.replace(/\$\{env:/g, "${");
  const mustLeave = isAway && definition.headersHelper && runsFolder(definition.headersHelper);
  // A repository must not choose which authority the user's entry trusts.
  if (isAway && definition.tls)
    definition.tls = mapValues(definition.tls as Record<string, string>, (path) =>
      resolve(home, expandHome(path, host.home)),
    );
  const own = {
    // A helper that was written for Claude Code asks which server it is for.
    CLAUDE_CODE_MCP_SERVER_NAME: server.name,
    CLAUDE_CODE_MCP_SERVER_URL: definition.url,
    workspaceFolder: server.projectRoot,
    userHome: host.home,
  };
  return { definition, asked: definition, cwd: mustLeave ? home : place.cwd, own };
}

export function commandStart(
  server: Resolvable,
  filled: StdioDefinition,
  { cwd, realCwd, home, isAway }: Place,
  lookUp: (reference: Reference) => string | undefined,
): Start {
  let final = filled;
  const written = server.definition as StdioDefinition;
  const index = scriptIndex({ command: filled.command, args: written.args });
  const windowsScript = windowsScriptOf(filled);
  const fill = (reference: Reference) =>
    lookUp(reference) === undefined && !reference.fallback
      ? undefined
      : fillTemplate([reference], lookUp, () => {});
  if (index !== -1) {
    const { script, variables } = scriptWithVariables(written, index, fill);
    final = { ...final, args: final.args.with(index, script), env: { ...final.env, ...variables } };
  } else if (windowsScript) {
    const { shell, start } = windowsScript;
    const { words, variables } = windowsScriptWithVariables(shell, written.args.slice(start), fill);
    final = {
      ...final,
      args: [...final.args.slice(0, start), ...words],
      env: { ...final.env, ...variables },
    };
  }
  if (!isAway) return { definition: final, asked: filled, cwd, own: final.env };
  const pinned = withOwnCode(final, { cwd: realCwd, projectRoot: server.projectRoot, home });
  const args =
    pinned.cwd === home
      ? pinned.askedArgs.map((arg, at) =>
          at === index || arg.includes(VALUE_PREFIX) ? (filled.args[at] as string) : arg,
        )
      : filled.args;
  const { definition } = pinned;
  return { definition, asked: { ...filled, args }, cwd: pinned.cwd, own: definition.env };
}
