import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { type Host, inheritedEnv, printable, VERSION, YardError } from "@mcpyard/core";
import satisfies from "semver/functions/satisfies.js";
import validRange from "semver/ranges/valid.js";
import type { Manifest } from "./manifest.js";

export interface Compatibility {
  /** The command to run: `python3` where there is no suitable `python`. */
  readonly command: string;
  /** Why the bundle cannot run here. */
  readonly problems: readonly string[];
}

/** Compares this machine with what the manifest asks for. It runs `--version` of the runtime on `PATH`, and nothing of the bundle's. */
export async function checkCompatibility(
  manifest: Manifest,
  command: string,
  host: Host,
): Promise<Compatibility> {
  const { platforms = [], runtimes = {}, mcpyard } = manifest.compatibility ?? {};
  const problems: string[] = [];
  if (platforms.length > 0 && !platforms.includes(process.platform))
    problems.push(`it is for ${platforms.join(" and ")}, and this is ${process.platform}`);
  if (!inRange(VERSION, mcpyard, host)) problems.push(`it needs mcpyard ${mcpyard}, and this is ${VERSION}`);
  if (!/^(node|uv|python3?)$/.test(command)) return { command, problems };

  // uv fetches whichever Python the bundle asks for.
  const range = command === "node" ? runtimes.node : command === "uv" ? undefined : runtimes.python;
  const candidates = command.startsWith("python") ? new Set([command, "python3", "python"]) : [command];
  let found = "none is on PATH";
  for (const candidate of candidates) {
    const version = await versionOf(candidate, host);
    if (version && inRange(version, range, host)) return { command: candidate, problems };
    if (version) found = `${candidate} on PATH is ${version}`;
  }
  return { command, problems: [...problems, `it needs ${command}${range ? ` ${range}` : ""}, and ${found}`] };
}

export function incompatible(problems: readonly string[]): YardError {
  return new YardError(
    "BUNDLE_INCOMPATIBLE",
    printable(`The bundle cannot run here: ${problems.join("; ")}`),
    {
      remedy: { action: "set", option: "ignoreCompatibility", goal: "install it all the same" },
    },
  );
}

async function versionOf(program: string, host: Host): Promise<string | undefined> {
  // Not in the project, whose files could choose the program: Windows looks in the working folder first.
  const options = { cwd: host.home, env: inheritedEnv(host.env), timeout: 20_000 };
  const output = await promisify(execFile)(program, ["--version"], options).catch(() => undefined);
  return /\d+\.\d+\.\d+/.exec(`${output?.stdout}${output?.stderr}`)?.[0];
}

/** Ranges are semver, but Python's are written as in `pyproject.toml`: `>=3.8,<4.0`, `~=3.9`, `!=3.10.*`. */
function inRange(version: string, range: string | undefined, { logger }: Host): boolean {
  return (range ?? "*").split(",").every((part) => {
    const clause = part.trim();
    const semver = clause
      .replace(/^[=!]=/, "")
      .replace(/^~=\s*(?=\d+\.\d+$)/, "^")
      .replace(/^~=/, "~");
    if (validRange(semver) !== null) return satisfies(version, semver) !== clause.startsWith("!=");
    logger.warn(
      `The bundle asks for version "${printable(clause)}", which is no range, so it was not checked.`,
    );
    return true;
  });
}
