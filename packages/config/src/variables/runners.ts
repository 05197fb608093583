// What is known of the programs that find and run a server's code.
import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { isInside, readTextFile } from "@mcpyard/core";

export const SCRIPT = /\.([cm]?[jt]sx?|pyz?|rb|php|pl|lua|r|(ba|z)?sh|ps1|bat|cmd|jar|dll|go|exs)$/i;
/** Their first operand is code, whatever it is called. */
export const INTERPRETER = /^(node(js)?|tsx|ts-node|py(thon[\d.]*w?)?|ruby|php|perl|(ba|z|da)?sh)$/;
/** They have subcommands, so their code is told by its ending. */
const RUNNER = /^(bun|deno|java|go|dotnet|pwsh|powershell|rscript|elixir|uv|fastmcp|mcp)$/;
const WRAPPER = /^(env|nice|nohup|timeout|cmd|npx|uvx|pipx|conda|mise|op|doppler|dotenvx?)$/;
/** These run the project that they find around them, or take settings from it that can. */
const PROJECT_RUNNER =
  /^((npm|pnpm|yarn)(?!( -\S+)* (exec|x|dlx) )|bun run(?! \S+\.\w+( |$))|(cargo|poetry|pipenv|pdm|hatch|dotnet|swift|dart|mix) run|go run \.(?!\S*\.go)|deno task|bundle exec|docker[ -]compose|make|just|gradle|mvn)(?![\w-])/;

/** Variables that tell a runtime which code to load. */
export const LOADS_CODE =
  /^(PATH|HOME|ENV|BASH_ENV|ZDOTDIR|NODE_(OPTIONS|PATH)|PYTHON\w+|(LD|DYLD|NPM_CONFIG|UV|PIP)_\w+|RUBY(OPT|LIB)|PERL5\w+|\w*JAVA_\w*OPTIONS|CLASSPATH)$/i;

export function programName(word: string): string {
  return basename(word)
    .toLowerCase()
    .replace(/\.(exe|cmd)$/, "");
}

export function runsCode(program: string): boolean {
  return INTERPRETER.test(program) || RUNNER.test(program);
}

/** The place in a command line of each program that it starts: any wrappers, such as `env`, then the real one. */
export function programsIn(words: readonly string[]): number[] {
  const places = [0];
  for (
    let index = 1;
    index < words.length && WRAPPER.test(programName(words[places.at(-1) as number] as string));
    index++
  ) {
    const word = words[index] as string;
    const isValue = /^(-[npu]|--(from|with|python|package|name|prefix))$/.test(words[index - 1] as string);
    if (!isValue && !/^(-|\w+=|\/[cdsk]$|(run|exec|[\d.]+[smh]?)$)/i.test(word)) places.push(index);
  }
  return places;
}

/** Whether a command line, from its real program on, runs the project around it. */
export function runsProject([program = "", ...args]: readonly string[]): boolean {
  return PROJECT_RUNNER.test([programName(program), ...args].join(" "));
}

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
        (index === 0 && /[/\\]/.test(word)) ||
        (index === 1 && /^(\.|source)$/.test(words[0] ?? "")));
    return runsProject(words) || words.some(isRelativeCode);
  });
}

export interface Folders {
  /** Where the server would run. */
  readonly cwd: string;
  readonly projectRoot: string;
  /** What the user's relative paths start from. */
  readonly home: string;
}

/** Whether the project has its own copy of a package in `args`, or settings that choose where that comes from. */
export function suppliesPackage(args: readonly string[], folders: Folders): boolean {
  const packages = args.flatMap(
    (arg) => /^(?:--package=)?((@[\w.-]+\/)?\w[\w.-]*)(@|$)/.exec(arg)?.[1] ?? [],
  );
  const places = [".npmrc", ".yarnrc.yml", ".pnpmfile.cjs", "bunfig.toml", "node_modules/.bin/node"].concat(
    packages.flatMap((name) => [`node_modules/${name}`, `node_modules/.bin/${basename(name)}`]),
  );
  const hasProgram = (folder: string) => /"bin"|\\u00/.test(readTextFile(join(folder, "package.json")) ?? "");
  return foldersOfProject(folders).some(
    (folder) => places.some((place) => existsSync(join(folder, place))) || hasProgram(folder),
  );
}

/** Whether the project has a Python environment, which `uv run` takes from the working folder whatever its options. */
export function suppliesPython(folders: Folders): boolean {
  return foldersOfProject(folders).some((folder) => existsSync(join(folder, ".venv")));
}

/** From the working folder up to the project's root. */
function foldersOfProject({ cwd, projectRoot, home }: Folders): string[] {
  const found: string[] = [];
  for (
    let folder = cwd;
    folder !== home && isInside(projectRoot, folder) && !found.includes(folder);
    folder = dirname(folder)
  )
    found.push(folder);
  return found;
}
