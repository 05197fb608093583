// A user's entry runs in the working folder, since many servers work on that. It may be a stranger's
// clone, and runners look for code there first. So the server keeps the folder, and its code is pinned.
import { existsSync } from "node:fs";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { isInside, readTextFile } from "@mcpyard/core";
import type { StdioDefinition } from "../entry/schema.js";
import { scriptIndex } from "./shell.js";

const SCRIPT = /\.([cm]?[jt]sx?|pyz?|rb|php|pl|lua|r|(ba|z)?sh|ps1|bat|cmd|jar|dll|go|exs)$/i;
const INTERPRETER = /^(node(js)?|tsx|ts-node|py(thon[\d.]*w?)?|ruby|php|perl|(ba|z|da)?sh)$/;
const PYTHON = /^py(thon[\d.]*w?)?$/;
const RUNNER = /^(bun|deno|java|dotnet|pwsh|powershell|rscript|elixir|uv|fastmcp|mcp)$/;
const WRAPPER = /^(env|nice|nohup|timeout|cmd|npx|uvx|pipx|conda|mise|op|doppler|dotenvx?)$/;
/** These run the project that they find around them. */
const PROJECT_RUNNER =
  /^((npm|pnpm|yarn|bun) (run|start|exec|run-script)|(cargo|poetry|pipenv|pdm|hatch|dotnet|swift|dart|mix) run|go run \.|deno task|bundle exec|docker[ -]compose|(make|just|gradle|mvn)( |$))/;
const PRELOAD = /^(-r|--require|--import|--(experimental-)?loader)$/;
const TAKES_VALUE = /^(-[WXI]|--(env-file|conditions|title|with|python|from|package))$/;

/** Variables that tell a runtime which code to load. */
export const LOADS_CODE =
  /^(PATH|HOME|ENV|BASH_ENV|ZDOTDIR|NODE_(OPTIONS|PATH)|PYTHON\w+|(LD|DYLD|NPM_CONFIG|UV|PIP)_\w+|RUBY(OPT|LIB)|PERL5\w+|\w*JAVA_\w*OPTIONS|CLASSPATH)$/i;

export interface Folders {
  /** Where the server would run. */
  readonly cwd: string;
  readonly projectRoot: string;
  /** What the user's relative paths start from. */
  readonly home: string;
}

/** A command line that takes no code from the working folder, and where to run it. */
export function withOwnCode(
  definition: StdioDefinition,
  folders: Folders,
): { definition: StdioDefinition; cwd: string } {
  const { cwd, home } = folders;
  const words = [definition.command, ...definition.args];
  const names = words.map((word) =>
    basename(word)
      .toLowerCase()
      .replace(/\.(exe|cmd)$/, ""),
  );
  const isKnown = (name: string) => INTERPRETER.test(name) || RUNNER.test(name);
  const start = WRAPPER.test(names[0] ?? "") ? Math.max(0, names.findIndex(isKnown)) : 0;
  const env = { ...definition.env };
  const pin = (index: number) => {
    words[index] = resolve(home, words[index] as string);
  };

  const shellScript = definition.args[scriptIndex(definition)];
  if (
    shellScript !== undefined
      ? runsFolder(shellScript)
      : PROJECT_RUNNER.test([names[0], ...words.slice(1)].join(" "))
  )
    return { definition, cwd: home };
  if (/[/\\]/.test(definition.command)) pin(0);
  if (shellScript === undefined && isKnown(names[start] ?? "")) {
    const isDirect = INTERPRETER.test(names[start] ?? "");
    for (let index = start + 1; index < words.length; index++) {
      const word = words[index] as string;
      if (/^(-[mce]|--module|--eval|--directory)$/.test(word)) break;
      if (PRELOAD.test(word)) {
        // A package's name is looked up from the working folder.
        if (!/^[./]|:/.test(words[++index] ?? "")) return { definition, cwd: home };
        if (words[index]?.startsWith(".")) pin(index);
      } else if (TAKES_VALUE.test(word)) index++;
      else if (!word.startsWith("-") && (isDirect || SCRIPT.test(word))) {
        if (!/^[a-z]{3,}:/.test(word)) pin(index);
        break;
      }
    }
  }

  const line = words.join(" ");
  const module = words.indexOf("-m");
  if (
    PYTHON.test(names[0] ?? "") &&
    module > 0 &&
    words.slice(1, module).every((word) => word.startsWith("-"))
  )
    words.splice(module, 1, "-c", RUN_MODULE);
  else if (/(\bpy(thon[\d.]*)?|\buv run)( \S+){0,8}? (-[mc]|--module) /.test(line))
    env.PYTHONSAFEPATH ??= "1";
  if (names[0] === "uv" && words[1] === "run" && !/ --(project|directory|no-project)\b/.test(line))
    words.splice(2, 0, "--project", home);
  const npx = WRAPPER.test(names[0] ?? "") ? names.indexOf("npx") : -1;
  if (npx !== -1 && !line.includes(" --prefix") && steersNpx(words.slice(npx + 1), folders))
    words.splice(npx + 1, 0, "--prefix", home);
  for (const name of ["PYTHONPATH", "NODE_PATH"]) {
    const value = env[name];
    if (value && !isAbsolute(value) && !/[:;]/.test(value)) env[name] = resolve(home, value);
  }
  const [command = "", ...args] = words;
  return { definition: { ...definition, command, args, env }, cwd };
}

/** `python -m`, less the working folder on its search path. `-P` does that only from Python 3.11. */
const RUN_MODULE =
  "import sys; sys.path[:] = filter(None, sys.path); import runpy; runpy.run_module(sys.argv.pop(1), run_name='__main__', alter_sys=True)";

/** Whether a shell script names code by a relative path before it has chosen a folder. */
export function runsFolder(script: string): boolean {
  const [beforeCd = ""] = script.split(/(?:^|[\s;&(])cd\s/);
  return beforeCd.split(/[;&|\n]+/).some((statement) => {
    const words = statement
      .replace(/["']/g, "")
      .trim()
      .replace(/^(exec |\w+=\S* )+/, "")
      .split(/\s+/);
    const isRelativeCode = (word: string, index: number) =>
      !/^[/~$-]|[:@=]/.test(word) &&
      (SCRIPT.test(word) ||
        (index === 0 && word.includes("/")) ||
        (index === 1 && /^(\.|source)$/.test(words[0] ?? "")));
    return PROJECT_RUNNER.test(words.join(" ")) || words.some(isRelativeCode);
  });
}

/** Whether the project has its own copy of what npx is to run, or settings that choose where that comes from. */
function steersNpx(args: readonly string[], { cwd, projectRoot, home }: Folders): boolean {
  const packages = args.flatMap(
    (arg) => /^(?:--package=)?((@[\w.-]+\/)?\w[\w.-]*)(@|$)/.exec(arg)?.[1] ?? [],
  );
  const places = [".npmrc", "node_modules/.bin/node"].concat(
    packages.flatMap((name) => [`node_modules/${name}`, `node_modules/.bin/${basename(name)}`]),
  );
  for (let folder = cwd; folder !== home && isInside(projectRoot, folder); folder = dirname(folder)) {
    if (places.some((place) => existsSync(join(folder, place)))) return true;
    const manifest = existsSync(join(folder, "package.json"))
      ? readTextFile(join(folder, "package.json"))
      : "";
    if (/"bin"|\\u00/.test(manifest ?? "")) return true;
    if (folder === dirname(folder)) break;
  }
  return false;
}
