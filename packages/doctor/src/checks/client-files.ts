import type { JsonDocument, Project, ServerDefinition } from "@mcpyard/config";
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

/**
 * Each client's servers that are on. A file that cannot be read is that client's to report. With `telltale`,
 * a client has none unless one of its files matches, which spares parsing megabytes of Claude Code's history.
 */
export function readClients(host: Host, project: Project, telltale = /^/): Map<ClientName, ClientServer[]> {
  function attempt<T>(read: () => T): T | undefined {
    try {
      return read();
    } catch (error) {
      host.logger.debug(errorMessage(error));
      return undefined;
    }
  }

  function serversOf(client: ClientName): ClientServer[] {
    const places = clientPlaces(client, host, project);
    const files = new Set(places.map(({ file }) => file));
    const texts = new Map(Array.from(files, (file) => [file, attempt(() => readTextFile(file))]));
    if (![...texts.values()].some((text) => text !== undefined && telltale.test(text))) return [];
    const parsed = new Map<string, JsonDocument>();
    const byName = new Map<string, ClientServer>();
    for (const place of places) {
      const text = texts.get(place.file);
      if (text === undefined) continue;
      const servers = attempt(() => {
        assertPlaceIsSafe(place, project);
        return parseClientFile(client, place, text, host, project, parsed).servers;
      });
      for (const { name, definition } of servers ?? [])
        if (definition && !byName.has(name)) byName.set(name, { name, definition, source: place.file });
    }
    return [...byName.values()].filter(({ definition }) => !definition.disabled);
  }

  return new Map(CLIENTS.map((client) => [client, serversOf(client)]));
}
