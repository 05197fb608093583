import { readdirSync, readFileSync } from "node:fs";
import { sep } from "node:path";
import { errorCode, quietly } from "@mcpyard/core";

/** Most commands have ended by then. */
const LONG_LIVED_MS = 500;

/**
 * Reads the bundle's chunks. An upgrade takes them away from under a process that runs all day, so one that
 * lives on reads those that it has not needed yet, and keeps their bytes.
 */
export function chunkReader(folder: string): (name: string) => string {
  const kept = new Map<string, Buffer>();
  const used = new Set<string>();
  function keepTheRest(): void {
    for (const name of readdirSync(folder))
      if (!used.has(name)) kept.set(name, readFileSync(folder + sep + name));
  }
  setTimeout(() => quietly(keepTheRest), LONG_LIVED_MS).unref();

  return (name) => {
    try {
      const source = kept.get(name)?.toString() ?? readFileSync(folder + sep + name, "utf8");
      kept.delete(name);
      used.add(name);
      return source;
    } catch (cause) {
      if (errorCode(cause) !== "ENOENT") throw cause;
      throw new Error("mcpyard was upgraded or removed while it ran. Start it again.", { cause });
    }
  };
}
