// Linux drops a mount when its file is replaced from outside, as most programs save. The new file is then writable.
import { lstatSync, watch } from "node:fs";
import { dirname } from "node:path";
import { quietly } from "@mcpyard/core";

const inodeOf = (path: string) => quietly(() => lstatSync(path, { bigint: true }).ino);

/** Calls `onReplaced` with a path that is no longer the file that it is now, until the returned function is called. */
export function watchForReplacement(
  paths: readonly string[],
  onReplaced: (path: string) => void,
): () => void {
  const inodes = new Map(paths.map((path) => [path, inodeOf(path)]));
  const stop = () => {
    for (const watcher of watchers) watcher.close();
  };
  function check(): void {
    const replaced = paths.find((path) => inodeOf(path) !== inodes.get(path));
    if (replaced === undefined) return;
    stop();
    onReplaced(replaced);
  }
  const watchers = [...new Set(paths.map(dirname))].map((folder) =>
    watch(folder, { persistent: false }, (event) => event === "rename" && check()).on("error", check),
  );
  return stop;
}
