import { findProject } from "@mcpyard/config";
import {
  type ClientName,
  clientFormat,
  clientPlaces,
  clientSettings,
  parseClientFile,
} from "@mcpyard/config/clients";
import { type Host, isRecord, quietly, readTextFile } from "@mcpyard/core";

/**
 * For each name, the other files that add to how its server is reached, in a client that merges
 * entries. Their keys would land on the bridge, which would then fail or reach another server.
 */
export function overlaysOf(
  client: ClientName,
  file: string,
  projects: readonly string[],
  host: Host,
): Map<string, string> {
  const overlays = new Map<string, string>();
  if (!clientFormat(client).mergesEntries) return overlays;
  for (const project of projects.map((folder) => findProject(folder, host.home))) {
    for (const place of clientPlaces(client, host, project).filter((other) => other.file !== file)) {
      // The client cannot read such a file either.
      const other = quietly(() =>
        parseClientFile(client, place, readTextFile(place.file) ?? "", host, project),
      );
      for (const { name, raw } of other?.servers ?? []) {
        if (isRecord(raw) && Object.keys(raw).length > Object.keys(clientSettings(client, raw)).length)
          overlays.set(name, place.file);
      }
    }
  }
  return overlays;
}
