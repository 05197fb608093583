import { findProject, type Project, runsGateway } from "@mcpyard/config";
import {
  type ClientName,
  type ClientPlace,
  clientConfigText,
  clientPlaces,
  clientTitle,
} from "@mcpyard/config/clients";
import { type Host, type HostOptions, resolveHost, spellOption, YardError } from "@mcpyard/core";
import { isOfOneProject, readPolicy, readRestrictions } from "@mcpyard/policy";
import { type ApprovedServer, assertApproved } from "@mcpyard/trust";
import { exposureOf, printedExposure } from "./exposure.js";
import { migratedFiles } from "./migrate/journal.js";
import type { ExportedServer } from "./outcome.js";
import { placeGateway, placeServer } from "./place.js";
import { readRestrictionsAnywhere } from "./restrictions.js";
import type { Exposure, Placed } from "./translate.js";
import { writeEntries } from "./write.js";

/** Which of a client's files to write, and what its bridges run. */
export interface ExportOptions extends HostOptions {
  /**
   * Which of the client's files it is for. By default, project servers are written to its project
   * file and the rest to its user file, and text is for its user file.
   */
  scope?: "user" | "project";
  /** Give the one gateway entry in place of the servers. These words start the app on this machine. */
  gateway?: readonly string[];
  /** The words that start the app on this machine, for a server that needs a bridge. Default: its command. */
  program?: readonly string[];
}

/** A config file for the client, as text that holds no secret. */
export function exportText(
  client: ClientName,
  servers: readonly ApprovedServer[],
  options: ExportOptions = {},
): { text: string; servers: ExportedServer[] } {
  const translated = translateAll(
    client,
    servers,
    { ...options, scope: options.scope ?? "user" },
    (_, { app }) => printedExposure(app),
  );
  const entries = translated.flatMap(({ name, entry }) => (entry ? [[name, entry]] : []));
  return {
    text: clientConfigText(client, Object.fromEntries(entries)),
    servers: translated.map(({ ownName, entry, losses }) => ({
      name: ownName,
      result: entry ? "added" : "skipped",
      losses,
    })),
  };
}

/**
 * Writes servers into the client's own files, and keeps all else in them. An entry there is
 * replaced only if an earlier export wrote it, or with `force`.
 */
export async function exportToFiles(
  client: ClientName,
  servers: readonly ApprovedServer[],
  options: ExportOptions & { force?: boolean } = {},
): Promise<ExportedServer[]> {
  const translated = translateAll(client, servers, options, exposureOf);
  const outcomes: ExportedServer[] = [];
  for (const place of new Set(translated.map((server) => server.place))) {
    const here = translated.filter((server) => server.place === place);
    outcomes.push(...(await writeEntries(client, place, here, options)));
  }
  return outcomes;
}

function translateAll(
  client: ClientName,
  servers: readonly ApprovedServer[],
  { scope, gateway, program, ...options }: ExportOptions,
  exposureAt: (place: ClientPlace, host: Host) => Exposure | undefined,
): Placed[] {
  for (const server of servers) assertApproved(server);
  const host = resolveHost(options);
  const project = findProject(host.cwd, host.home);
  const placeFor = placeChooser(client, scope, host, project);
  const exposures = new Map<ClientPlace, Exposure | undefined>();
  const exposure = (place: ClientPlace) =>
    (exposures.has(place) ? exposures : exposures.set(place, exposureAt(place, host))).get(place);
  const { layers } = readPolicy(host);
  const migrated = migratedFiles(client, host);
  const setting = { client, host, project, migrated, placeFor, exposure, layers };
  if (gateway) return [placeGateway(servers, { ...setting, program: gateway })];

  // A server keeps its own name before another is renamed to it.
  const taken = new Set(servers.map(({ name }) => name));
  // Sync from Claude brings back the gateway entry that an export put there.
  const wanted = servers.filter(({ scope, definition }) => scope !== "claude" || !runsGateway(definition));
  const [here, anywhere] = [readRestrictions(host), readRestrictionsAnywhere(host)];
  const restrictionsOf = (server: ApprovedServer) =>
    (scope === "project" || isOfOneProject(server) ? here : anywhere)(server);
  return wanted.map((server): Placed => {
    const placed = placeServer(server, restrictionsOf(server), { ...setting, program });
    const { name } = placed;
    const isClash = name !== server.name && taken.has(name);
    taken.add(name);
    const reason = `${clientTitle(client)} would know it as "${name}", like another; rename it`;
    return isClash ? { ...placed, entry: undefined, losses: [{ path: "", reason }] } : placed;
  });
}

function placeChooser(client: ClientName, only: ExportOptions["scope"], host: Host, project: Project) {
  const places = clientPlaces(client, host, project);
  const find = (wanted: string) => places.find(({ scope }) => scope === wanted);
  if (only && !find(only)) {
    throw new YardError("SCOPE_INVALID", `${clientTitle(client)} has no ${only} file here`, {
      hint: `Leave out ${spellOption(host.app, "scope")}.`,
    });
  }
  return (scope: ClientPlace["scope"]) => (find(only ?? scope) ?? find("user")) as ClientPlace;
}
