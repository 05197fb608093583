import { openYard, type Yard } from "@mcpyard/client";
import { runsGateway } from "@mcpyard/config";
import { errorCode, resolveHost, spellOption, YardError } from "@mcpyard/core";
import { createServer, type YardServer } from "@mcpyard/server-kit";
import { GATEWAY_NAMING } from "./description.js";
import { instructionsOf } from "./instructions.js";
import { markedVersion, NESTED_VARIABLE } from "./itself.js";
import { announceLists, logTrouble } from "./news.js";
import { LOGGING, withLogging } from "./notices.js";
import type { GatewayOptions } from "./options.js";
import { gatewayCompletion, gatewayPrompts } from "./prompts.js";
import { ResourceRoutes } from "./resource-routes.js";
import { gatewayResources } from "./resources.js";
import { gatewayTools } from "./tools.js";
import type { Upstream } from "./upstream.js";

const REVALIDATE_EVERY_MS = 3_600_000;

export interface Gateway extends YardServer {
  /** The connections behind it. Closing the gateway closes them. */
  readonly yard: Yard;
}

/** Every approved, enabled server as one. Only servers with no cached catalogue are started. */
export async function createGateway(options: GatewayOptions = {}): Promise<Gateway> {
  const {
    only,
    prefix = true,
    defer,
    watch = true,
    maxNameLength = GATEWAY_NAMING.maxNameLength,
    listingWaitMs = 10_000,
  } = options;
  const excluded = new Set(options.exclude);
  const host = resolveHost(options);
  const { app } = host;
  const misuse = (fault: string) =>
    new YardError("OPTION_INVALID", `A bridge (${spellOption(app, "prefix", "false")}) ${fault}`);
  if (!prefix && only?.length !== 1) throw misuse(`needs exactly one name in ${spellOption(app, "only")}`);
  if (!prefix && defer) throw misuse(`adds no tools, so it cannot take ${spellOption(app, "defer")}`);
  const yard = await openYard({
    keepTrying: true,
    ...options,
    env: { ...host.env, [NESTED_VARIABLE]: "1" },
    watch,
    namePrefix: GATEWAY_NAMING.namePrefix,
    maxNameLength,
    only: (server) =>
      (only?.includes(server.name) ?? true) && !excluded.has(server.name) && !runsGateway(server.definition),
    checkServer(info) {
      if (info?.version === version)
        throw new YardError("SERVER_IS_GATEWAY", "It is this same gateway, so it is left out");
    },
  });
  const version: string = markedVersion(host, yard.servers.project.key, options);
  await requireKnown(yard, only ?? []);
  // No error, since removing a server must not break the gateways that leave it out.
  for (const name of excluded) {
    if (!yard.servers.statuses.some(({ entry }) => entry.name === name))
      host.logger.warn(`There is no server named "${name}" to exclude`);
  }

  const upstream: Upstream = {
    yard,
    listing: { waitMs: listingWaitMs },
    bridged: prefix ? undefined : () => yard.connection(only?.[0] ?? ""),
  };
  const routes = new ResourceRoutes(upstream);
  const timer = setInterval(() => yard.revalidateOldCatalogues(), REVALIDATE_EVERY_MS).unref();
  const server: YardServer = createServer({
    name: `${app.name}-gateway`,
    app,
    version,
    logger: host.logger,
    sessions: true,
    stdioCapabilities: LOGGING,
    needsToken: "it runs programs and uses your stored credentials",
    instructions: () => instructionsOf(upstream, defer),
    tools: gatewayTools(upstream, routes, options),
    prompts: gatewayPrompts(upstream),
    resources: gatewayResources(upstream, routes, (uri) => server.changed.resource(uri)),
    complete: gatewayCompletion(upstream, routes),
    close() {
      clearInterval(timer);
      return yard.close();
    },
  });
  announceLists(yard, server.changed);
  logTrouble(yard, host.logger);

  function startUnknownServers(): void {
    void yard.listTools({ waitMs: 0 });
    yard.revalidateOldCatalogues();
  }
  yard.on("config", ({ added }) => added.length > 0 && startUnknownServers());
  // Not yet, so that a gateway which then cannot listen has started nothing.
  if (!host.env[NESTED_VARIABLE]) setImmediate(startUnknownServers);
  return { ...server, hosting: withLogging(server.hosting), yard };
}

/** A name that is pending or off may run later. One that no entry has is a slip. */
async function requireKnown(yard: Yard, names: readonly string[]): Promise<void> {
  for (const name of names) {
    try {
      yard.connection(name);
    } catch (error) {
      if (errorCode(error) !== "SERVER_UNKNOWN") continue;
      await yard.close();
      throw error;
    }
  }
}
