import { join, sep } from "node:path";
import { ownValue } from "@mcpyard/core";

/** A `${name}` in a manifest. */
export const VARIABLE = /\$\{([^{}]+)\}/g;

/** The manifest variables that are not settings. */
export function folderVariables(folder: string, home: string): Record<string, string> {
  return {
    __dirname: folder,
    HOME: home,
    DESKTOP: join(home, "Desktop"),
    DOCUMENTS: join(home, "Documents"),
    DOWNLOADS: join(home, "Downloads"),
    pathSeparator: sep,
    "/": sep,
  };
}

/** Any other `${…}` is ordinary text, as the specification has no such variable. */
export function fillFolders(text: string, variables: Record<string, string>): string {
  return text.replace(VARIABLE, (written, name: string) => ownValue(variables, name) ?? written);
}
