import { findProject } from "@mcpyard/config";
import { type ClientName, type FoundServer, parseClientFile } from "@mcpyard/config/clients";
import type { Host } from "@mcpyard/core";

export const pathKey = ({ path }: { path: readonly string[] }) => JSON.stringify(path);

const userPlace = (file: string) => ({ scope: "user", file, isInRepository: false }) as const;

/** The servers of a client's user file by `pathKey`, with the local ones of every project. */
export function serversOfUserFile(
  client: ClientName,
  file: string,
  text: string,
  host: Host,
): Map<string, FoundServer> {
  const parsed = parseClientFile(client, userPlace(file), text, host, findProject(host.cwd, host.home));
  return new Map(
    [...parsed.servers, ...parsed.everyLocalServer()].map((server) => [pathKey(server), server]),
  );
}

/** The folders in which the client is known to work: this one, and those that its user file lists. */
export function projectsOf(client: ClientName, file: string, text: string, host: Host): string[] {
  const here = findProject(host.cwd, host.home);
  const listed = parseClientFile(client, userPlace(file), text, host, here).knownProjects();
  return [...new Set([host.cwd, here.root, ...listed])];
}
