import { lstatSync } from "node:fs";
import { quietly } from "./quietly.js";

/** The modification time, in seconds, that marks a placeholder. Any write to it takes the mark away. */
export const PLACEHOLDER_TIME = 1_000_000_007;

/** Whether a file or folder is there only to keep a running sandbox from making it. */
export function isPlaceholder(path: string): boolean {
  return quietly(() => lstatSync(path).mtimeMs) === PLACEHOLDER_TIME * 1000;
}
