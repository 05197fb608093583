import { statSync } from "node:fs";
import { dirname } from "node:path";
import type { ClientPlace } from "@mcpyard/config/clients";
import { type App, type Host, realTarget, spellOption } from "@mcpyard/core";
import { couldBeCommitted } from "@mcpyard/manage";
import type { Exposure } from "./translate.js";

export function printedExposure(app: App): Exposure {
  return { cause: "this is printed", otherwise: `use ${spellOption(app, "exportToFiles")}`, isPrinted: true };
}

/** Why a file must not hold a secret, if it must not. */
export function exposureOf({ file, isInRepository }: ClientPlace, host: Host): Exposure | undefined {
  const cause = "the file is in a repository";
  if (isInRepository) return { cause, otherwise: `use ${spellOption(host.app, "scope", "user")}` };
  if (couldBeCommitted(file, host)) return { cause, otherwise: `use ${spellOption(host.app, "gateway")}` };
  return othersCanRead(realTarget(file))
    ? { cause: "other users can read the file", otherwise: "chmod 600 it and export again" }
    : undefined;
}

/** A file that does not exist yet will be private. Modes say nothing on Windows. */
function othersCanRead(file: string): boolean {
  const modeOf = (path: string) => statSync(path, { throwIfNoEntry: false })?.mode ?? 0;
  if (process.platform === "win32" || (modeOf(file) & 0o044) === 0) return false;
  for (let folder = dirname(file); dirname(folder) !== folder; folder = dirname(folder))
    if ((modeOf(folder) & 0o011) === 0) return false;
  return true;
}
