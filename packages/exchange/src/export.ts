import { findProject, type Project, runsGateway } from "@mcpyard/config";
import {
  type ClientName,
  type ClientPlace,
  clientConfigText,
  clientPlaces,
  clientTitle,
} from "@mcpyard/config/clients";
import { type App, type Host, type HostOptions, resolveHost, spellOption, YardError } from "@mcpyard/core";
import { type ApprovedServer, assertApproved } from "@mcpyard/trust";
import { exposureOf, printedExposure } from "./exposure.js";
import { GATEWAY_NAME, gatewayDefinition } from "./gateway.js";
import type { ExportedServer } from "./outcome.js";
import { tieToProject } from "./relocate.js";
import { type Exposure, type Placed, translate } from "./translate.js";
import { writeEntries } from "./write.js";

export interface ExportOptions extends HostOptions {
  /**
   * Which of the client's files it is for. By default, project servers are written to its project
   * file and the rest to its user file, and text is for its user file.
   */
  scope?: "user" | "project";
  /** Give the one gateway entry in place of the servers. These words start the app on this machine. */
  gateway?: readonly string[];
}

/** A config file for the client, as text that holds no secret. */
export function exportText(
  client: ClientName,
  servers: readonly ApprovedServer[],
  options: ExportOptions = {},
): { text: string; servers: ExportedServer[] } {
  const translated = translateAll(client, servers, { ...options, scope: options.scope ?? "user" }, (_, app) =>
    printedExposure(app),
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
  { scope, gateway, ...options }: ExportOptions,
  exposureAt: (place: ClientPlace, app: App) => Exposure | undefined,
): Placed[] {
  for (const server of servers) assertApproved(server);
  const host = resolveHost(options);
  const project = findProject(host.cwd);
  const placeFor = placeChooser(client, scope, host, project);
  if (gateway) {
    const place = placeFor("user");
    const setting = { client, servers, host, program: gateway, isShared: place.scope === "project" };
    const destination = { client, host, projectRoot: project.root };
    return [
      { ...translate(GATEWAY_NAME, gatewayDefinition(setting), destination), ownName: GATEWAY_NAME, place },
    ];
  }

  // A server keeps its own name before another is renamed to it.
  const taken = new Set(servers.map(({ name }) => name));
  // Sync from Claude brings back the gateway entry that an export put there.
  const wanted = servers.filter(({ scope, definition }) => scope !== "claude" || !runsGateway(definition));
  return wanted.map((server): Placed => {
    const { name: ownName, source, projectRoot } = server;
    const belongs = server.scope === "project" || server.scope === "local" ? server.scope : "user";
    const place = placeFor(belongs);
    const definition =
      belongs !== "user" && place.scope === "user"
        ? tieToProject(server.definition, projectRoot)
        : server.definition;
    const translated = translate(ownName, definition, {
      client,
      host,
      projectRoot,
      exposure: exposureAt(place, host.app),
    });
    const { name } = translated;
    const isClash = name !== ownName && taken.has(name);
    taken.add(name);
    const clash = {
      path: "",
      reason: `${clientTitle(client)} would know it as "${name}", like another; rename it`,
    };
    return { ...(isClash ? { name, losses: [clash] } : translated), ownName, source, place };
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
