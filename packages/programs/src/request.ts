import type { Env } from "@mcpyard/core";

/** A program, with its arguments, folder and environment. */
export interface Command {
  readonly command: string;
  readonly args: readonly string[];
  readonly cwd: string;
  /** Its whole environment. */
  readonly env: Env;
}

/** A command that fetches a package and runs it. */
export interface PackageRequest {
  readonly runner: "npx" | "uvx";
  readonly name: string;
  /** A version, range or tag as it was written, or `""`. For `uvx`, with its operator. */
  readonly wanted: string;
  /** Set if `wanted` is one exact version. */
  readonly version: string | undefined;
  /** The program, where the command names one apart from the package. */
  readonly program: string | undefined;
  /** The program's own arguments. */
  readonly args: readonly string[];
  /** The runner's options, by their long names. */
  readonly options: readonly (readonly [name: string, value?: string])[];
  /** The package at an exact version, as its installer takes it. */
  requirement(version: string): string;
  /** Which of the command's arguments names the package. */
  readonly index: number;
  /** What that argument becomes, to fix the package at a version. */
  argumentFor(version: string): string;
}

const RUNNERS = {
  npx: {
    short: { p: "package", c: "call", w: "workspace", y: "yes", q: "quiet" },
    takesValue:
      /^(package|call|workspace|registry|cache|userconfig|loglevel|prefix|node-options|@.*:registry)$/,
    source: "package",
    spec: /^((?:@[\w~-][\w.~-]*\/)?\w[\w.~-]*)()(?:@([\w.^~<>=*|+ -]+))?$/,
    exact: /^[=v]?(\d+\.\d+\.\d+(?:[-+][\w.+-]+)?)$/,
  },
  uvx: {
    short: {
      p: "python",
      w: "with",
      i: "index-url",
      f: "find-links",
      c: "constraints",
      q: "quiet",
      n: "no-cache",
    },
    takesValue:
      /^(from|with(-.*)?|python(-preference|-platform)?|(default-|extra-)?index(-url|-strategy)?|find-links|(build-)?constraints?|overrides?|env-file|prerelease|resolution|exclude-newer|.*-package|directory|project|config-(file|setting)|cache-dir|color|link-mode|keyring-provider|allow-insecure-host)$/,
    source: "from",
    spec: /^([A-Za-z\d][\w.-]*)(\[[\w,. -]*\])?(@[\w.!+]+|\s*[=<>~!][\w.*=<>~!,+ ]+)?$/,
    exact: /^(?:@|==)\s*(\d[\w.!+]*)$/,
  },
} as const;

/** Which package runner a command is, if it is one. */
export function runnerOf(command: string): PackageRequest["runner"] | undefined {
  return /(?:^|[/\\])(npx|uvx)(?:\.cmd|\.exe)?$/i.exec(command)?.[1]?.toLowerCase() as
    | "npx"
    | "uvx"
    | undefined;
}

/** The registry package that `npx` or `uvx` is asked to run. `undefined` for a path, a URL or several packages. */
export function parsePackageRequest(command: string, words: readonly string[]): PackageRequest | undefined {
  // As most READMEs spell it for Windows.
  const isBehindCmd = /(^|[/\\])cmd(\.exe)?$/i.test(command) && /^\/c$/i.test(words[0] ?? "");
  const runner = runnerOf(isBehindCmd ? (words[1] ?? "") : command);
  if (!runner) return undefined;
  const { short, takesValue, source, spec, exact } = RUNNERS[runner];
  const options: [string, string?][] = [];
  const sources: { index: number; text: string }[] = [];
  let at = isBehindCmd ? 2 : 0;
  for (; words[at]?.startsWith("-"); at++) {
    const [, dashes, given = "", inline] = /^(--?)([^=]*)(?:=(.*))?$/s.exec(words[at] as string) as string[];
    const name = (dashes === "-" && (short as Record<string, string>)[given]) || given;
    const value = inline ?? (takesValue.test(name) ? words[++at] : undefined);
    if (name === source) sources.push({ index: at, text: value ?? "" });
    else if (name !== "") options.push([name, value]);
  }
  if (words[at] === undefined || sources.length > 1 || options.some(([name]) => name === "call"))
    return undefined;
  const { index, text } = sources[0] ?? { index: at, text: words[at] as string };
  const [, name, extras = "", wanted = ""] = spec.exec(text) ?? [];
  if (!name || /\.(tgz|gz|tar|whl|zip)$/.test(text)) return undefined;
  const requirement = (version: string) => `${name}${extras}${runner === "npx" ? "@" : "=="}${version}`;
  const lead = (words[index] as string).slice(0, -text.length);
  return {
    runner,
    name,
    wanted: wanted.trim(),
    version: exact.exec(wanted.trim())?.[1],
    program: sources[0] && words[at],
    args: words.slice(at + 1),
    options,
    requirement,
    index,
    argumentFor: (version) =>
      lead + (runner === "uvx" && !sources[0] ? `${name}${extras}@${version}` : requirement(version)),
  };
}

/** Options as a runner or an installer takes them, one word each. */
export function optionArguments(options: PackageRequest["options"]): string[] {
  return options.map(([name, value]) => `--${name}${value === undefined ? "" : `=${value}`}`);
}
