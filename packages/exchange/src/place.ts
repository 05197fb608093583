// What a client gets for each server: the entry itself, or a bridge where that would be less safe.
import type { Project, Scope } from "@mcpyard/config";
import { inheritedNames, type ServerDefinition } from "@mcpyard/config";
import { type ClientName, type ClientPlace, clientFormat, clientTitle } from "@mcpyard/config/clients";
import type { Host } from "@mcpyard/core";
import { isOfOneProject, type PolicyLayer } from "@mcpyard/policy";
import type { ApprovedServer } from "@mcpyard/trust";
import { bridgeDefinition, GATEWAY_NAME, gatewayDefinition, type Launch } from "./bridge.js";
import { bridgeNeeds } from "./bridge-needs.js";
import { forDesktop, lastingPath } from "./desktop.js";
import { keepFolder } from "./incoming.js";
import { inheritedBy } from "./inherited.js";
import { tieToProject } from "./relocate.js";
import { type Exposure, type Placed, translate } from "./translate.js";

export interface Setting {
  readonly client: ClientName;
  readonly host: Host;
  readonly project: Project;
  readonly program: readonly string[] | undefined;
  /** The client's files whose servers have been migrated. */
  readonly migrated: readonly string[];
  readonly layers: readonly PolicyLayer[];
  placeFor(scope: ClientPlace["scope"]): ClientPlace;
  exposure(place: ClientPlace): Exposure | undefined;
}

const isFromClaudeCode = ({ scope, source }: ApprovedServer) =>
  scope === "claude" && source.endsWith(".claude.json");

/** The one entry for all servers. */
export function placeGateway(servers: readonly ApprovedServer[], setting: Setting): Placed {
  const { client, host, project } = setting;
  const place = setting.placeFor("user");
  const isTied =
    Boolean(clientFormat(client).hasNoProject) && place.scope === "user" && servers.some(isOfOneProject);
  const definition = gatewayDefinition(
    servers.map((server) => server.definition),
    launchAt(place, isTied, servers, setting),
  );
  const translated = translate(GATEWAY_NAME, definition, { client, host, projectRoot: project.root });
  return { ...translated, ownName: GATEWAY_NAME, place, project: isTied ? project.key : undefined };
}

/** `restrictions` names what lies over its entry, such as a pin. */
export function placeServer(
  server: ApprovedServer,
  restrictions: readonly string[],
  setting: Setting,
): Placed {
  const { client, host, project } = setting;
  const { name, scope, source, projectRoot } = server;
  const belongs = scope === "project" ? scope : isOfOneProject(server) ? "local" : "user";
  const usual = setting.placeFor(belongs);
  const need = [...restrictions, ...bridgeNeeds(server, client, usual, host)].join(" and ");
  // Where the client reads our own file, its local scope can lie over the entry.
  const place = need && usual.file === source && belongs === "project" ? setting.placeFor("local") : usual;
  const isTied = belongs !== "user" && place.scope === "user";
  const about = { ownName: name, source, place, project: isTied ? project.key : undefined };
  const destination = { client, host, projectRoot };

  const isConfigured = scope !== "cli" && scope !== "host";
  // Otherwise a later rule would hold for all of the client's servers but this one.
  const joinsBridges = isConfigured && place.file !== source && setting.migrated.includes(place.file);
  if (!need && !joinsBridges) {
    const isDesktops = scope === "claude" && !isFromClaudeCode(server);
    const own = isDesktops ? keepFolder("claude-desktop", server.definition, host) : server.definition;
    const passing = withInherited(own, server, place, setting);
    const tied = isTied ? tieToProject(passing, projectRoot) : passing;
    const isForDesktop = clientFormat(client).isDesktop && place.scope === "user";
    const definition = isForDesktop ? forDesktop(tied, host, projectRoot) : tied;
    return {
      ...translate(name, definition, { ...destination, exposure: setting.exposure(place) }),
      ...about,
    };
  }

  const cannot = `${clientTitle(client)} cannot apply its ${need}`;
  const refuse = (why: string) => ({
    ...about,
    source: undefined,
    name,
    losses: [{ path: "", reason: `${cannot}, and ${why}` }],
  });
  if (!isConfigured) return refuse("a bridge finds only the servers in your config");
  if (place.file === source) return refuse("a bridge would replace the only entry that it has; migrate it");
  // A synced server may yet be migrated, to one of the other two.
  const scopes: Scope[] = scope === "claude" ? [belongs, scope] : [scope];
  const bridge = bridgeDefinition(
    { name, scopes, definition: server.definition },
    launchAt(place, isTied, [server], setting),
  );
  const translated = translate(name, bridge, destination);
  const why = need ? cannot : `${clientTitle(client)} has been migrated`;
  const losses = [...translated.losses, { path: "", reason: `${why}, so it gets a bridge` }];
  return { ...translated, ...about, losses };
}

/** A client that strips its servers' environment passes on only what an entry refers to. */
function withInherited(
  definition: ServerDefinition,
  server: ApprovedServer,
  { scope }: ClientPlace,
  { client, host, layers }: Setting,
): ServerDefinition {
  const { serverEnv = "all" } = clientFormat(client);
  if (definition.type !== "stdio" || serverEnv === "all") return definition;
  // A file for other machines says only what the entry does, and nothing of this user's variables.
  const inherited =
    scope === "project" ? inheritedNames(server, false, {}) : inheritedBy(server, client, layers, host);
  // For a variable that is unset, any client but one that takes names would pass the reference itself.
  const names = inherited.filter((name) => serverEnv === "named" || host.env[name] !== undefined);
  const references = Object.fromEntries(names.map((name) => [name, `\${${name}}`]));
  // A pattern covers only what is set now, so that is still reported as lost.
  const isCarried = [definition.inheritEnv || []].flat().every((name) => names.includes(`${name}`));
  const env = { ...references, ...definition.env };
  return { ...definition, env, inheritEnv: isCarried ? undefined : definition.inheritEnv };
}

function launchAt(
  { scope }: ClientPlace,
  isTied: boolean,
  servers: readonly ApprovedServer[],
  { client, host, project, program, layers }: Setting,
): Launch {
  const isShared = scope === "project";
  const env = clientFormat(client).isDesktop && !isShared ? lastingPath(host, project.root) : {};
  return {
    client,
    host,
    program,
    isShared,
    project: isTied ? project.root : undefined,
    env,
    inherited: servers.flatMap((server) => inheritedBy(server, client, layers, host)),
  };
}
