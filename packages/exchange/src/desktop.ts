// What an application that is started from the desktop lacks of the shell in which a server works.
import { delimiter, dirname, isAbsolute } from "node:path";
import type { ServerDefinition } from "@mcpyard/config";
import { NETWORK_VARIABLES } from "@mcpyard/config/clients";
import { escapeTemplate, expandHome, type Host, isInside, mergeEnv } from "@mcpyard/core";
import { findProgram } from "@mcpyard/core/process";
import { literalSecrets } from "@mcpyard/core/secrets";

const SYSTEM_FOLDERS = ["/usr/bin", "/bin", "/usr/sbin", "/sbin"];

/** The values of those variables that are set, as templates. A proxy's address with a password is left out. */
export function literalValues(names: readonly string[], { env }: Host): Record<string, string> {
  return mergeEnv(
    ...names.map((name) => {
      const value = env[name];
      const isPlain = value && literalSecrets({ args: [value] }).length === 0;
      return isPlain ? { [name]: escapeTemplate(value) } : {};
    }),
  );
}

/** The shell's `PATH`, without the folders that a project or a package manager has added for now. */
export function lastingPath({ env, home }: Host, projectRoot: string): Record<string, string> {
  // Windows gives the desktop the user's whole PATH.
  if (process.platform === "win32") return {};
  const isProjects = (folder: string) => isInside(projectRoot, folder) && !isInside(projectRoot, home);
  const folders = (env.PATH ?? "")
    .split(delimiter)
    .filter((folder) => isAbsolute(folder) && !folder.includes("node_modules") && !isProjects(folder));
  return folders.length > 0 ? { PATH: escapeTemplate([...new Set(folders)].join(delimiter)) } : {};
}

/** A stdio entry with the shell's proxies and certificates, and its `PATH` unless the program is the system's. */
export function forDesktop(definition: ServerDefinition, host: Host, projectRoot: string): ServerDefinition {
  if (definition.type !== "stdio") return definition;
  const program = findProgram(expandHome(definition.command, host.home), host.env);
  const path = program && !SYSTEM_FOLDERS.includes(dirname(program)) ? lastingPath(host, projectRoot) : {};
  return { ...definition, env: { ...path, ...literalValues(NETWORK_VARIABLES, host), ...definition.env } };
}

/** The reverse of `forDesktop`, to compare an entry with the one that it was exported from. */
export function withoutShellValues(
  definition: ServerDefinition,
  host: Host,
  projectRoot: string,
): ServerDefinition {
  if (definition.type !== "stdio") return definition;
  const carried = { ...lastingPath(host, projectRoot), ...literalValues(NETWORK_VARIABLES, host) };
  const own = Object.entries(definition.env).filter(([name, value]) => carried[name] !== value);
  return { ...definition, env: Object.fromEntries(own) };
}
