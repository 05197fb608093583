import { findProject } from "@mcpyard/config";
import { type ClientName, type FoundServer, parseClientFile } from "@mcpyard/config/clients";
import type { Host } from "@mcpyard/core";

export const pathKey = ({ path }: { path: readonly string[] }) => JSON.stringify(path);

/** The servers of a client's user file by `pathKey`, with the local ones of every project. */
export function serversOfUserFile(
  client: ClientName,
  file: string,
  text: string,
  host: Host,
): Map<string, FoundServer> {
  const place = { scope: "user", file, isInRepository: false } as const;
  const parsed = parseClientFile(client, place, text, host, findProject(host.cwd, host.home));
  return new Map(
    [...parsed.servers, ...parsed.everyLocalServer()].map((server) => [pathKey(server), server]),
  );
}
