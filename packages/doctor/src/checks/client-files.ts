import type { Project, ServerDefinition } from "@mcpyard/config";
import {
  assertPlaceIsSafe,
  CLIENTS,
  type ClientName,
  clientPlaces,
  parseClientFile,
} from "@mcpyard/config/clients";
import { errorMessage, type Host, readTextFile } from "@mcpyard/core";

/** A server that another client would start in this project. */
export interface ClientServer {
  readonly name: string;
  readonly definition: ServerDefinition;
  readonly source: string;
}

/** Each client's servers that are on. A file that cannot be read is that client's to report. */
export function readClients(host: Host, project: Project): Map<ClientName, ClientServer[]> {
  return new Map(
    CLIENTS.map((client) => {
      const byName = new Map<string, ClientServer>();
      for (const place of clientPlaces(client, host, project)) {
        try {
          const text = readTextFile(place.file);
          if (text === undefined) continue;
          assertPlaceIsSafe(place, project);
          for (const { name, definition } of parseClientFile(client, place, text, host, project).servers)
            if (definition && !byName.has(name)) byName.set(name, { name, definition, source: place.file });
        } catch (error) {
          host.logger.debug(errorMessage(error));
        }
      }
      return [client, [...byName.values()].filter(({ definition }) => !definition.disabled)];
    }),
  );
}
