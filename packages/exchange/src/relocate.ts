import { existsSync } from "node:fs";
import { basename, isAbsolute, join } from "node:path";
import { mapTemplates, type ServerDefinition, type StdioDefinition } from "@mcpyard/config";
import { escapeTemplate, ownValue, parseTemplate, shellQuote } from "@mcpyard/core";

/**
 * A project's server, for a file that a client reads in every project. There `./server.js` would
 * run whatever another repository has under that name, so whatever depends on the folder names it.
 */
export function tieToProject(definition: ServerDefinition, root: string): ServerDefinition {
  const folder = escapeTemplate(root);
  const values: Record<string, string> = {
    workspaceFolder: folder,
    CLAUDE_PROJECT_DIR: folder,
    workspaceFolderBasename: basename(folder),
  };
  const tied = mapTemplates(definition, (text) =>
    parseTemplate(text)
      .map((part) =>
        typeof part === "string" ? escapeTemplate(part) : (ownValue(values, part.name) ?? part.written),
      )
      .join(""),
  );
  const absolute = (path: string) => (isAbsolute(path) || /^(~|\$\{)/.test(path) ? path : join(folder, path));
  if (tied.type !== "stdio") {
    if (!tied.headersHelper) return tied;
    const enter = `cd ${process.platform === "win32" ? `/d "${root}"` : shellQuote(root)}`;
    return { ...tied, headersHelper: `${enter} && ${tied.headersHelper}` };
  }
  if (tied.envFile !== undefined) tied.envFile = absolute(tied.envFile);
  if (tied.cwd !== undefined || dependsOnFolder(tied, root)) tied.cwd = absolute(tied.cwd ?? ".");
  return tied;
}

/** It names something in the project by a relative path, or runs one of the project's scripts or modules. */
function dependsOnFolder({ command, args, env }: StdioDefinition, root: string): boolean {
  if (/^(run|exec|start|-m|compose)$/.test(args[0] ?? "") && !(command === "docker" && args[0] === "run"))
    return true;
  return [command, ...args, ...Object.values(env)]
    .flatMap((text) => text.split(/[\s=]/))
    .some(
      (word) =>
        /^\.\.?[/\\]/.test(word) || (word !== "" && !isAbsolute(word) && existsSync(join(root, word))),
    );
}
