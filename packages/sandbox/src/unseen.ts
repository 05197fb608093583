import { statSync } from "node:fs";
import { isAbsolute } from "node:path";
import { expandHome, isInside, quietly, realTarget } from "@mcpyard/core";
import type { Allowances } from "./allowances.js";
import { SYSTEM } from "./mounts.js";
import { isScript } from "./program.js";

const MOST = 3;

/**
 * The first few files and folders among a command's arguments and variables that it would not see when confined.
 * Most programs take such a path for missing, and some then carry on without their data.
 */
export function unseenPaths(
  values: readonly string[],
  { read = [], write = [], project, home }: Allowances & { project: string; home: string },
): string[] {
  const real = (path: string) => quietly(() => realTarget(path)) ?? path;
  const ofProject = isInside(real(project), real(home)) ? [] : [project];
  const seen = [...SYSTEM, "/dev", "/proc", ...ofProject, ...read, ...write].map(real);
  const paths = values.map((value) => expandHome(value.replace(/^-[\w-]+=/, ""), home)).filter(isAbsolute);
  return [...new Set(paths)]
    .filter((path) => {
      const stats = quietly(() => statSync(path));
      const isData = stats?.isDirectory() || (stats?.isFile() && !isScript(path));
      return isData && !seen.some((folder) => isInside(folder, real(path)));
    })
    .slice(0, MOST);
}
