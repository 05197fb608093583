import { basename, dirname } from "node:path";
import { findRepository } from "@mcpyard/config";
import { type Host, isInside, isPlaceholder, realTarget } from "@mcpyard/core";
import { findProgram } from "@mcpyard/core/process";

/** Whether git ignores a file and does not track it, so that no clone came with it and no push takes it. */
export function isIgnored(file: string, host: Host): boolean {
  const real = realTarget(file);
  // A sandbox's blank is ignored only until something is written to it.
  if (isPlaceholder(real)) return false;
  return findRepository(dirname(real)) !== undefined && git(["check-ignore", "-q"], real, host) === 0;
}

/** Whether a commit could take a file along, at the end of any links. */
export function couldBeCommitted(file: string, host: Host): boolean {
  const real = realTarget(file);
  const root = findRepository(dirname(real));
  if (root === undefined) return false;
  // A repository at the home folder holds the few files that were added to it by name.
  if (isInside(root, realTarget(host.home))) return git(["ls-files", "--error-unmatch"], real, host) === 0;
  return !isIgnored(real, host);
}

/** The exit code of a question about one file, if git is there to answer. */
function git(question: string[], file: string, { env }: Host): number | null {
  const program = findProgram("git", env);
  if (!program) return null;
  // Loaded here, since most edits have no question for git.
  const { spawnSync } = process.getBuiltinModule("node:child_process");
  // A repository's own settings must not get to run a program.
  const args = ["-c", "core.fsmonitor=false", ...question, "--", `./${basename(file)}`];
  return spawnSync(program, args, { cwd: dirname(file), env, stdio: "ignore", timeout: 10_000 }).status;
}
