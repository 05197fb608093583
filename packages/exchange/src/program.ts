import { basename, delimiter, dirname, isAbsolute, join } from "node:path";
import { findProject } from "@mcpyard/config";
import { type Host, type HostOptions, quietly, realTarget, resolveHost } from "@mcpyard/core";
import { lastingPath } from "./desktop.js";

/** fnm makes a link to its Node for each shell, which is gone after a restart. */
const OF_ONE_SHELL = /[/\\]fnm_multishells[/\\]/;

/**
 * The words that start this process's script again, for a bridge's `program`. They are full paths, since a desktop
 * application's PATH seldom has Node on it, and the ones that are likeliest to last.
 */
export function ownProgram(options: HostOptions = {}): string[] {
  const [node = "", script = ""] = process.argv;
  const lastingScript = OF_ONE_SHELL.test(script)
    ? join(realTarget(dirname(script)), basename(script))
    : script;
  return [linkOnPath(node, resolveHost(options)) ?? node, lastingScript];
}

/** Homebrew and Nix keep Node in a folder that is deleted after an upgrade, and move their link to it. */
function linkOnPath(node: string, host: Host): string | undefined {
  const { PATH = "" } = lastingPath(host, findProject(host.cwd, host.home).root);
  return PATH.split(delimiter)
    .map((folder) => join(folder, basename(node)))
    .find((file) => isAbsolute(file) && !OF_ONE_SHELL.test(file) && quietly(() => realTarget(file)) === node);
}
