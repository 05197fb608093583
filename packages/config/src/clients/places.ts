import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Host, isInside, realTarget } from "@mcpyard/core";
import { assertInsideProject, findRepository, type Project, realOrAsIs } from "../project.js";
import { type ClientName, FORMATS } from "./formats/index.js";

/** Where a client keeps the servers of one scope. Only Claude Code has `local`, inside its user file. */
export interface ClientPlace {
  readonly scope: "user" | "project" | "local";
  readonly file: string;
  /** A repository could have supplied the file, or could publish it. */
  readonly isInRepository: boolean;
}

/** The files that a client reads in this project, highest precedence first. One for each scope, if none exists. */
export function clientPlaces(client: ClientName, host: Host, project: Project): ClientPlace[] {
  const { files, hasLocalScope } = FORMATS[client];
  function present(paths: readonly string[]): readonly string[] {
    const found = paths.length > 1 ? paths.filter(existsSync) : paths;
    return found.length > 0 ? found : paths.slice(0, 1);
  }
  // The usual files are the user's own, even in a dotfiles repository. A variable can point anywhere.
  const usual = files.user({ ...host, env: {} });
  const user = present(files.user(host)).map(
    (file): ClientPlace => ({
      scope: "user",
      file,
      isInRepository: !usual.includes(file) && isInRepository(file, host, project),
    }),
  );
  const inProject = (files.readsProject?.(host) ?? true) ? files.project : [];
  const realHome = realOrAsIs(host.home);
  const shared = present(inProject.map((path) => join(project.root, path)))
    .filter((file) => !usual.includes(file.replace(realHome, () => host.home)))
    .map((file): ClientPlace => ({ scope: "project", file, isInRepository: true }));
  const local = hasLocalScope ? user.map((place): ClientPlace => ({ ...place, scope: "local" })) : [];
  return [...local, ...shared, ...user];
}

/** Whether a file lies in this project or in any repository, other than one that holds the home folder. */
export function isInRepository(file: string, host: Host, project: Project): boolean {
  const real = realTarget(file);
  const repositories = [file, real].flatMap((path) => findRepository(dirname(path)) ?? []);
  const roots = [...repositories, ...(isInside(project.root, real) ? [project.root] : [])];
  return roots.some((root) => !isInside(root, realOrAsIs(host.home)));
}

/** Throws `LINK_LEAVES_PROJECT`: a repository must not lead us to a file of the user's. */
export function assertPlaceIsSafe({ scope, file }: ClientPlace, project: Project): void {
  if (scope === "project") assertInsideProject(project, file);
}
