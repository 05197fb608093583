// The log is a folder of numbered files. None is ever renamed, so writers need no lock and readers miss nothing.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { errorCode, errorMessage, type HostOptions, resolveHost, YardError, yardPaths } from "@mcpyard/core";

/** Where the log is. */
export interface AuditOptions extends HostOptions {
  /** Default: `log` in the app's state folder. */
  folder?: string | undefined;
}

/** The folder that holds the log's files. */
export function logFolder(options: AuditOptions = {}): string {
  return options.folder ?? join(yardPaths(resolveHost(options)).stateDir, "log");
}

export function segmentPath(folder: string, number: number): string {
  return join(folder, `${`${number}`.padStart(8, "0")}.jsonl`);
}

/** The numbers of the files, oldest first. */
export function segmentNumbers(folder: string): number[] {
  try {
    return readdirSync(folder)
      .filter((name) => /^\d{8}\.jsonl$/.test(name))
      .map((name) => Number.parseInt(name, 10))
      .sort((a, b) => a - b);
  } catch (cause) {
    if (errorCode(cause) === "ENOENT") return [];
    throw new YardError("FILE_UNREADABLE", `${folder}: cannot be read (${errorMessage(cause)})`, { cause });
  }
}
