import { gatewayServes, runsGateway, type ServerDefinition } from "@mcpyard/config";
import { bridgeTarget, type ClientName, clientTitle } from "@mcpyard/config/clients";
import { type App, canonicalJson } from "@mcpyard/core";
import type { ApprovedServer } from "@mcpyard/trust";
import type { Finding } from "../report.js";
import type { ClientServer } from "./client-files.js";

export interface Routing {
  readonly ours: readonly ApprovedServer[];
  readonly clients: ReadonlyMap<ClientName, readonly ClientServer[]>;
  isRestricted(server: ApprovedServer): boolean;
  readonly projectFile: string;
  readonly app: App;
}

/** What an entry starts or connects to. Variables are left out, since an export may have rewritten them. */
export function targetOf(definition: ServerDefinition): string {
  return definition.type === "stdio" ? JSON.stringify([definition.command, definition.args]) : definition.url;
}

/** Servers that reach an agent by two routes, or by one that passes us by. */
export function checkRoutes(routing: Routing): Finding[] {
  return [
    ...twins(routing.ours),
    ...[...routing.clients].flatMap(([client, servers]) => checkClient(client, servers, routing)),
  ];
}

/** Two remote entries may be two accounts, so only programs count. */
function twins(ours: readonly ApprovedServer[]): Finding[] {
  const first = new Map<string, string>();
  return ours.flatMap(({ name, source, definition, folder }): Finding | [] => {
    if (definition.type !== "stdio") return [];
    const key = canonicalJson([definition, folder]);
    const twin = first.get(key);
    if (twin === undefined) first.set(key, name);
    const message = `is the same server as "${twin}", so each of its tools is offered twice`;
    return twin === undefined
      ? []
      : {
          kind: "offered-twice",
          severity: "warning",
          server: name,
          source,
          message,
          fix: "Remove or disable one of the two.",
        };
  });
}

function checkClient(
  client: ClientName,
  servers: readonly ClientServer[],
  { ours, isRestricted, projectFile, app }: Routing,
): Finding[] {
  const title = clientTitle(client);
  const isOurs = ({ definition }: ClientServer) =>
    bridgeTarget(definition) !== undefined || runsGateway(definition);
  const [through, direct] = [servers.filter(isOurs), servers.filter((server) => !isOurs(server))];
  const oursFor = new Map(
    direct.map((entry) => {
      const target = targetOf(entry.definition);
      const namesake = ours.find(({ name }) => name === entry.name);
      return [entry, namesake ?? ours.find(({ definition }) => targetOf(definition) === target)];
    }),
  );
  const migrate = app.command ? `Run ${app.command} migrate ${client}` : "Migrate that client";

  const twice = (through.length > 0 ? ours : []).flatMap((server): Finding | [] => {
    const routes = [
      ...direct.filter((entry) => oursFor.get(entry) === server),
      ...through.filter(({ definition }) => {
        const bridged = bridgeTarget(definition);
        return bridged ? bridged.name === server.name : gatewayServes(definition, server.name);
      }),
    ];
    if (routes.length < 2) return [];
    return {
      kind: "offered-twice",
      severity: "warning",
      server: server.name,
      source: routes[0]?.source,
      message: `reaches ${title} by ${routes.length} routes, so each of its tools is offered more than once`,
      evidence: routes.map(({ name, source }) => `"${name}" in ${source}`),
      fix: "Keep one of those entries.",
    };
  });

  const around = direct.flatMap((entry): Finding | [] => {
    const own = oursFor.get(entry);
    const evadesRules = own !== undefined && isRestricted(own);
    // A file that we read too is where its entries belong, until one has rules or the client has moved in.
    const isShared = entry.source === projectFile || (own?.source === entry.source && through.length === 0);
    if (isShared && !evadesRules) return [];
    return {
      kind: "goes-around",
      severity: evadesRules || through.length > 0 ? "warning" : "info",
      server: own?.name ?? entry.name,
      source: entry.source,
      message: `is started by ${title} itself and goes around ${app.name}, so ${evadesRules ? "your rules for it do not apply there" : "no rule or log covers it there"}`,
      fix: `${migrate}. For a repository's file, start the agent through ${app.name} instead.`,
    };
  });
  return [...twice, ...around];
}
