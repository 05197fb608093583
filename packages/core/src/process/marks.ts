// A process that leaves its group, and whose parent then exits, can be told only by what it inherited.
import { execFile } from "node:child_process";

const PREFIX = "MCPYARD_GROUP_";

/** Defines `marked MARK`, which prints the id of each process that has that mark's variable. */
export const MARKED = `
marked() {
  if [ -r /proc/self/environ ]; then grep -lsF "${PREFIX}$1=" /proc/[0-9]*/environ | cut -d/ -f3
  else ps -xEww -o pid= -o command= | awk -v mark="$1" 'index($0, "${PREFIX}" mark "=") { print $1 }'; fi
}`;

/** Where the shell runs: apart from the project, and with no mark of its own. */
export const shellOptions = () => ({ cwd: "/", env: { PATH: `/usr/bin:/bin:${process.env.PATH}` } });

/** Each mark has a variable of its own, so that a group inside another carries both. */
export function newMark(): { mark: string; env: Record<string, string> } {
  const mark = crypto.randomUUID().replaceAll("-", "");
  return { mark, env: { [PREFIX + mark]: "1" } };
}

/** The environment for a program that belongs to the user, such as a browser, and must outlive any group. */
export function withoutMarks(env: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !name.startsWith(PREFIX)));
}

/** The processes that carry a mark. Never rejects. */
export function markedWith(mark: string): Promise<number[]> {
  return new Promise<number[]>((resolve) => {
    execFile("/bin/sh", ["-c", `${MARKED}\nmarked "$0"`, mark], shellOptions(), (_, found) =>
      resolve((found.match(/\d+/g) ?? []).map(Number)),
    );
  }).catch(() => []);
}
