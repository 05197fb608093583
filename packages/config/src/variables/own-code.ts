// A user's entry runs in the working folder, since many servers work on that. It may be a stranger's
// clone, and runners look for code there first. So the server keeps the folder, and its code is pinned.
import { delimiter, isAbsolute, resolve } from "node:path";
import type { Env } from "@mcpyard/core";
import type { StdioDefinition } from "../entry/schema.js";
import { isPlainlyRelative } from "./relative-paths.js";
import {
  type Folders,
  INTERPRETER,
  programName,
  programsIn,
  runsCode,
  runsFolder,
  runsProject,
  SCRIPT,
  suppliesPackage,
  suppliesPython,
} from "./runners.js";
import { scriptIndex } from "./shell.js";
import { windowsScriptText } from "./windows-shells.js";

const PRELOAD = /^(-r|--require|--import|--(?:experimental-)?loader)(=|$)/;
const TAKES_VALUE = /^(-[WXId]|--(env-file|conditions|title|with|python|from|package|project))$/;
/** `python -m`, less the working folder on its search path. `-P` does that only from Python 3.11. */
const RUN_MODULE =
  "import sys; sys.path[:] = filter(None, sys.path); import runpy; runpy.run_module(sys.argv.pop(1), run_name='__main__', alter_sys=True)";

export interface OwnCode {
  readonly definition: StdioDefinition;
  readonly cwd: string;
  /** The arguments without what was added for a runner, and meaning in `cwd` what they did. */
  readonly askedArgs: string[];
}

/** A command line that takes no code from the working folder, and where to run it. */
export function withOwnCode(definition: StdioDefinition, folders: Folders): OwnCode {
  const { home } = folders;
  const words = [definition.command, ...definition.args];
  const places = programsIn(words);
  const start = places.at(-1) as number;
  const program = programName(words[start] as string);
  const script = definition.args[scriptIndex(definition)] ?? windowsScriptText(definition);
  for (const place of places) {
    // After `npx`, a slash is part of a package's name.
    const word = words[place] as string;
    if (place === 0 ? /[/\\]/.test(word) : isPlainlyRelative(word)) words[place] = resolve(home, word);
  }
  const isPinned =
    script !== undefined || !runsCode(program) || pinScript(words, start, home, definition.env);
  const line = script ?? words.join(" ");
  const npx = places.find((place) => programName(words[place] as string) === "npx");
  const fetches =
    npx !== undefined || /(^|[\s/\\;&])(npx|bunx?|pnpx|(npm|pnpm|yarn)( -\S+)* (exec|x|dlx)) /.test(line);
  const isSteered = fetches && !line.includes(" --prefix") && suppliesPackage(line.split(/[\s"']+/), folders);
  const usesUv = /(^|[\s/\\;&])uv(\.exe)? run /.test(line) && !/ --(project|directory)\b/.test(line);
  const env = { ...definition.env };
  for (const name of ["PYTHONPATH", "NODE_PATH"]) {
    const value = env[name];
    if (value)
      env[name] = value
        .split(delimiter)
        .map((path) => resolve(home, path))
        .join(delimiter);
  }

  const mustLeave =
    !isPinned ||
    (usesUv && suppliesPython(folders)) ||
    (script === undefined ? runsProject(words.slice(start)) : runsFolder(script) || usesUv) ||
    (isSteered && npx === undefined);
  if (mustLeave) {
    // Or a file server's `.` would become the whole home folder.
    const keepMeaning = (arg: string) =>
      arg.replace(/(?<=^(--[\w-]+=)?)\.\.?([/\\].*)?$/s, (path) => resolve(folders.cwd, path));
    const isCode = (index: number) => index === start + 2 && program === "go";
    const [command = "", ...args] = words.map((word, index) =>
      index <= start || isCode(index) || word === script || SCRIPT.test(word) ? word : keepMeaning(word),
    );
    return { definition: { ...definition, command, args, env }, cwd: home, askedArgs: args };
  }

  const module = words.indexOf("-m", start);
  if (
    program.startsWith("py") &&
    runsCode(program) &&
    module !== -1 &&
    words.slice(start + 1, module).every((word) => word.startsWith("-"))
  )
    words.splice(module, 1, "-c", RUN_MODULE);
  else if (/(\bpy(thon[\d.]*)?|\buv run)( \S+){0,8}? (-[mc]|--module) /.test(line))
    env.PYTHONSAFEPATH ??= "1";
  if (usesUv && program === "uv") words.splice(start + 2, 0, "--project", home);
  if (isSteered && npx !== undefined) words.splice(npx + 1, 0, "--prefix", home);
  const [command = "", ...args] = words;
  return { definition: { ...definition, command, args, env }, cwd: folders.cwd, askedArgs: definition.args };
}

/** Makes the script of the runner at `start` absolute, in place. False if some code is found by the folder anyway. */
function pinScript(words: string[], start: number, home: string, env: Env): boolean {
  const program = programName(words[start] as string);
  for (let index = start + 1; index < words.length; index++) {
    const word = words[index] as string;
    if (/^(-[mc]$|--(module|eval|directory)\b)/.test(word) || (word === "-e" && !program.endsWith("sh")))
      break;
    const [flag, , equals] = PRELOAD.exec(word) ?? [];
    if (flag) {
      const head = equals ? flag : "";
      const path = (words[equals ? index : ++index] ?? "").slice(head.length);
      // A package's name is looked up from the working folder.
      if (!/^[./]|:/.test(path)) return false;
      if (path.startsWith(".")) words[index] = head + resolve(home, path);
    } else if (TAKES_VALUE.test(word)) index++;
    else if (!word.startsWith("-")) {
      const isValue =
        !/[./\\]/.test(word) &&
        words[index - 1]?.startsWith("-") &&
        words.slice(index).some((later) => SCRIPT.test(later));
      if (!SCRIPT.test(word) && (isValue || !INTERPRETER.test(program))) continue;
      // cmd fills that in.
      const variable = /^%(\w+)%/.exec(word)?.[1];
      if (variable) return isAbsolute(env[variable]?.replace(/^"/, "") ?? "");
      if (!/^[a-z]{3,}:/.test(word)) words[index] = resolve(home, word);
      break;
    }
  }
  return true;
}
