import { statSync } from "node:fs";
import { basename, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { expandHome } from "@mcpyard/core";
import type { Root } from "@modelcontextprotocol/client";
import type { Target } from "./target.js";

/**
 * The project, unless the server's command line ends in folders. A file server lets roots replace the
 * folders that it was given, so any other answer would undo what the user chose to share.
 */
export function rootsOf({ server, resolved, settings }: Target): Root[] {
  const args = resolved.definition.type === "stdio" ? resolved.definition.args : [];
  const paths = args.map((arg) => arg && resolve(resolved.cwd, expandHome(arg, settings.host.home)));
  const named = paths.slice(paths.findLastIndex((path) => !isFolder(path)) + 1);
  const folders = named.length > 0 ? named : [server.projectRoot];
  return folders.map((folder) => ({ uri: pathToFileURL(folder).href, name: basename(folder) }));
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}
