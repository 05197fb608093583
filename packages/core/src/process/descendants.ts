import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";

/** Every process below `pid`, including those that left its process group. */
export function descendantsOf(pid: number): number[] {
  return (childList(pid).match(/\d+/g) ?? [])
    .map(Number)
    .flatMap((child) => [child, ...descendantsOf(child)]);
}

function childList(pid: number): string {
  if (process.platform !== "linux")
    return spawnSync("pgrep", ["-P", `${pid}`], { encoding: "utf8" }).stdout ?? "";
  return readdirOrNone(`/proc/${pid}/task`)
    .map((thread) => readOrEmpty(`/proc/${pid}/task/${thread}/children`))
    .join(" ");
}

// A process or thread can end between two reads.
function readdirOrNone(path: string): string[] {
  try {
    return readdirSync(path);
  } catch {
    return [];
  }
}

function readOrEmpty(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
}
