import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { quietly } from "../quietly.js";

/** Every process below `pid`, including those that left its process group. */
export function descendantsOf(pid: number): number[] {
  return (childList(pid).match(/\d+/g) ?? [])
    .map(Number)
    .flatMap((child) => [child, ...descendantsOf(child)]);
}

function childList(pid: number): string {
  if (process.platform !== "linux")
    return spawnSync("pgrep", ["-P", `${pid}`], { encoding: "utf8" }).stdout ?? "";
  // A process or thread can end between two reads.
  return (quietly(() => readdirSync(`/proc/${pid}/task`)) ?? [])
    .map((thread) => quietly(() => readFileSync(`/proc/${pid}/task/${thread}/children`, "utf8")) ?? "")
    .join(" ");
}
