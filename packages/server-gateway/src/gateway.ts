import { openYard, type Yard } from "@mcpyard/client";
import { runsGateway } from "@mcpyard/config";
import { didYouMean, errorCode, printable, resolveHost, spellOption, YardError } from "@mcpyard/core";
import type { YardServer } from "@mcpyard/server-kit";
import { Clients } from "./clients.js";
import { GATEWAY_NAMING } from "./description.js";
import { createFront, type FrontOptions } from "./front.js";
import { markedVersion, NESTED_VARIABLE } from "./itself.js";
import { logTrouble } from "./news.js";
import type { GatewayOptions } from "./options.js";

const LISTING_WAIT_MS = 10_000;

/** One server for all of a yard's servers. */
export interface Gateway extends YardServer {
  /** The connections behind it. Closing the gateway closes them. */
  readonly yard: Yard;
  /** False while a file of the config or the policy is broken. `serveHttp` reports it at `/readyz`. */
  isReady(): boolean;
}

/** Every approved, enabled server as one. Only servers with no cached catalogue are started. */
export async function createGateway(options: GatewayOptions = {}): Promise<Gateway> {
  const { only, prefix = true, defer, soleClient = false } = options;
  const { app } = resolveHost(options);
  const misuse = (fault: string) =>
    new YardError("OPTION_INVALID", `A bridge (${spellOption(app, "prefix", "false")}) ${fault}`);
  if (!prefix && only?.length !== 1) throw misuse(`needs exactly one name in ${spellOption(app, "only")}`);
  if (!prefix && defer) throw misuse(`adds no tools, so it cannot take ${spellOption(app, "defer")}`);
  const clients = new Clients(soleClient, !prefix);
  const { yard, front } = await openBack(options, () => clients);
  const server = front(clients, prefix ? () => true : (only?.[0] ?? ""), { close: () => yard.close() });
  function isReady(): boolean {
    yard.oversight.refresh();
    // Claude's files are another program's, which may be saving them at any moment.
    const isBroken = yard.servers.problems.some(
      ({ severity, isStale, scope }) => (severity === "error" || isStale) && scope !== "claude",
    );
    return !isBroken && !yard.oversight.error;
  }
  return { ...server, yard, isReady };
}

/** One agent's servers, each under its own name, over one yard. */
export interface Bridges {
  readonly yard: Yard;
  /** The bridge to a server of `bridged`. It starts nothing until its client has come. */
  bridge(name: string): YardServer;
  /** The agent tools, and the servers that have no bridge, such as those that arrive later. */
  readonly gateway: YardServer;
  close(): Promise<void>;
}

/** Bridges and a gateway that share their connections. Each is for one client, as with `soleClient`. */
export async function createBridges(
  options: GatewayOptions & { bridged: readonly string[] },
): Promise<Bridges> {
  const others = new Clients(true, false);
  const clients = new Map(options.bridged.map((name) => [name, new Clients(true, true)]));
  const { yard, front } = await openBack(options, (name) => clients.get(name) ?? others);
  yard.setMaxListeners(0);
  const bridges = new Map([...clients].map(([name, own]) => [name, front(own, name)]));
  // An agent adds tools for resources if any server declares them, and these have `ListMcpResources`.
  const gateway = front(others, (name) => !clients.has(name), { hidesResources: clients.size > 0 });
  return {
    yard,
    gateway,
    bridge(name) {
      const bridge = bridges.get(name);
      if (!bridge) throw new YardError("SERVER_LEFT_OUT", `"${printable(name)}" has no bridge here`);
      return bridge;
    },
    async close() {
      await Promise.all([gateway, ...bridges.values()].map((server) => server.close()));
      await yard.close();
    },
  };
}

/** The yard, and a way to put fronts on it: a bridge for a name, or a gateway for a test of names. */
async function openBack(options: GatewayOptions, clientsOf: (server: string) => Clients) {
  const {
    only,
    exclude = [],
    watch = true,
    maxNameLength = GATEWAY_NAMING.maxNameLength,
    listingWaitMs,
  } = options;
  const host = resolveHost(options);
  const isChosen = (name: string) => (only?.includes(name) ?? true) && !exclude.includes(name);
  const yard = await openYard({
    keepTrying: true,
    ...options,
    env: { ...host.env, [NESTED_VARIABLE]: "1" },
    watch,
    namePrefix: GATEWAY_NAMING.namePrefix,
    maxNameLength,
    only: (server) => isChosen(server.name) && !runsGateway(server.definition),
    clientOf: (name) => clientsOf(name).standing,
    checkServer(info) {
      if (info?.version === version)
        throw new YardError("SERVER_IS_GATEWAY", "It is this same gateway, so it is left out");
    },
  });
  const version: string = markedVersion(host, yard.servers.project.key, options);
  try {
    checkNames(yard, only ?? [], exclude);
  } catch (error) {
    await yard.close();
    throw error;
  }
  logTrouble(yard, host.logger);
  options.telemetry?.observeYard(yard);

  function front(
    clients: Clients,
    served: string | ((name: string) => boolean),
    own?: Pick<FrontOptions, "close" | "hidesResources">,
  ) {
    const isBridge = typeof served === "string";
    const upstream = {
      yard,
      clients,
      serves: isBridge ? (name: string) => name === served : (name: string) => isChosen(name) && served(name),
      // A bridge has no other server to get on with, so it waits as a direct client would.
      waitMs: listingWaitMs ?? (isBridge ? Infinity : LISTING_WAIT_MS),
      bridged: isBridge ? () => yard.connection(served) : undefined,
    };
    return createFront(upstream, {
      ...options,
      version,
      ...own,
      isNested: Boolean(host.env[NESTED_VARIABLE]),
    });
  }
  return { yard, front };
}

function checkNames(yard: Yard, only: readonly string[], exclude: readonly string[]): void {
  // A name that is pending or off may run later. One that no entry has is a slip.
  for (const name of only) {
    try {
      yard.connection(name);
    } catch (error) {
      if (errorCode(error) === "SERVER_UNKNOWN") throw error;
    }
  }
  const names = yard.servers.statuses.map(({ entry }) => entry.name);
  for (const name of exclude.filter((one) => !names.includes(one))) {
    const message = `There is no server named "${printable(name)}" to exclude`;
    // A typo would serve what was to be left out. Otherwise no error, since the server may have been removed.
    const hint = didYouMean(
      name,
      yard.connections().map((connection) => connection.name),
    );
    if (hint) throw new YardError("SERVER_UNKNOWN", message, { hint });
    yard.options.logger.warn(message);
  }
}
