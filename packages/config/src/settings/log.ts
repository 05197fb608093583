import { type HostOptions, quietly, readTextFile, resolveHost, yardPaths } from "@mcpyard/core";
import { parseDocument } from "../jsonc/document.js";
import { mentions } from "../sources/mentions.js";
import { valueAt } from "../sources/server-map.js";
import type { LogSettings } from "./policy.js";

const says = (value: unknown, flag: boolean) => value === flag || value === `${flag}`;

/** The user config's `log`. Whatever cannot be read has its default, which logs calls and no values. */
export function readLogSettings(options: HostOptions = {}): LogSettings {
  const log = quietly(() => {
    const file = yardPaths(resolveHost(options)).configFile;
    const text = readTextFile(file) ?? "";
    // Most files have no such key, and are not parsed a second time.
    return mentions(text, "log") ? valueAt(parseDocument(text, file).value, ["log"]) : undefined;
  });
  return {
    enabled: !says(log, false) && !says(valueAt(log, ["enabled"]), false),
    arguments: says(valueAt(log, ["arguments"]), true),
  };
}
