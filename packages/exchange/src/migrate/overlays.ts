import { findProject } from "@mcpyard/config";
import {
  type ClientName,
  type ClientPlace,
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
export function overlaysOf(client: ClientName, file: string, text: string, host: Host): Map<string, string> {
  const overlays = new Map<string, string>();
  if (!clientFormat(client).mergesEntries) return overlays;
  const here = findProject(host.cwd, host.home);
  const own: ClientPlace = { scope: "user", file, isInRepository: false };
  const known = parseClientFile(client, own, text, host, here).knownProjects();
  for (const project of [here, ...known.map((folder) => findProject(folder, host.home))]) {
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
