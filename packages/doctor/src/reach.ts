// How the other clients get to one of our servers, and so whether a restriction of it holds there.
import { existsSync } from "node:fs";
import { gatewayServes, projectFile, runsGateway } from "@mcpyard/config";
import { bridgeTarget, type ClientName, clientFormat, clientPlaces } from "@mcpyard/config/clients";
import { type Host, type HostOptions, resolveHost } from "@mcpyard/core";
import type { ServerList } from "@mcpyard/trust";
import { type ClientServer, readClients } from "./checks/client-files.js";
import { targetOf } from "./checks/routes.js";

/** An entry of another client's. */
export interface Route {
  readonly client: ClientName;
  /** Its name there. */
  readonly name: string;
  /**
   * `direct`: the client starts it itself. `bridge` and `gateway`: through us. `namesake`: the entry has
   * the server's name, and leads to another of ours, `leadsTo`.
   */
  readonly kind: "direct" | "bridge" | "gateway" | "namesake";
  readonly leadsTo?: string;
  /** The scope that a bridge reads, if it names one. */
  readonly scope?: string | undefined;
  readonly isInRepository: boolean;
  /** The client starts us outside this project, so that the project's own rules are not read. */
  readonly isOutsideProject: boolean;
}

/** The entries that stand for the server `name` in the clients of this project. It starts nothing. */
export function routesTo(name: string, list: ServerList, options: HostOptions = {}): Route[] {
  return findRoutes(name, list, resolveHost(options));
}

/** The flag that every bridge has, or an escape that could spell it. */
const MAY_HOLD_BRIDGE = /no-prefix|\\(x|u00|U000000)[267]/;

/** Those of `routesTo` that are bridges. */
export function bridgesTo(name: string, list: ServerList, options: HostOptions = {}): Route[] {
  return findRoutes(name, list, resolveHost(options), MAY_HOLD_BRIDGE).filter(
    ({ kind }) => kind === "bridge",
  );
}

function findRoutes(name: string, list: ServerList, host: Host, telltale?: RegExp): Route[] {
  const { project } = list;
  const targets = list.statuses.flatMap(({ entry, state }) =>
    entry.name === name && entry.definition && state !== "shadowed" ? targetOf(entry.definition) : [],
  );
  function kindOf({
    name: theirs,
    definition,
  }: ClientServer): Pick<Route, "kind" | "leadsTo" | "scope"> | undefined {
    const { name: leadsTo, scope } = bridgeTarget(definition) ?? {};
    if (leadsTo === name) return { kind: "bridge", scope };
    if (leadsTo !== undefined) return theirs === name ? { kind: "namesake", leadsTo } : undefined;
    if (runsGateway(definition)) return gatewayServes(definition, name) ? { kind: "gateway" } : undefined;
    return theirs === name || targets.includes(targetOf(definition)) ? { kind: "direct" } : undefined;
  }
  return [...readClients(host, project, telltale)].flatMap(([client, servers]) => {
    if (servers.length === 0) return [];
    const own = clientPlaces(client, host, project).flatMap(({ scope, file }) =>
      scope === "user" ? file : [],
    );
    return servers.flatMap((server): Route | [] => {
      const { source, definition } = server;
      const found = kindOf(server);
      // That file is ours too, so it is no sign that the client is in use.
      if (!found || (source === projectFile(project) && !own.some(existsSync))) return [];
      const isTied = definition.type === "stdio" && definition.args.includes(project.root);
      return {
        client,
        name: server.name,
        ...found,
        isInRepository: !own.includes(source),
        isOutsideProject: Boolean(clientFormat(client).hasNoProject) && !isTied,
      };
    });
  });
}
