import { createServer, type Relay, type ServerSpec, type YardServer } from "@mcpyard/server-kit";
import { ProtocolError, ProtocolErrorCode } from "@modelcontextprotocol/server";
import { Views } from "./apps.js";
import { greeter } from "./greeting.js";
import { announceLists } from "./news.js";
import { LOGGING, withLogging } from "./notices.js";
import type { GatewayOptions } from "./options.js";
import { gatewayCompletion, gatewayPrompts } from "./prompts.js";
import { relayed } from "./relay.js";
import { ResourceRoutes } from "./resource-routes.js";
import { gatewayResources } from "./resources.js";
import { Tasks } from "./tasks.js";
import { gatewayTools } from "./tools.js";
import { connectionsOf, type Upstream } from "./upstream.js";

const REVALIDATE_EVERY_MS = 3_600_000;

export interface FrontOptions extends GatewayOptions {
  version: string;
  /** It runs behind another gateway, and so starts nothing until it is asked to list. */
  isNested: boolean;
  /** Declares no resources. */
  hidesResources?: boolean;
  /** Releases what it does not share with others. */
  close?(): Promise<void>;
}

/** The server that clients talk to: a gateway, or a bridge. */
export function createFront(upstream: Upstream, options: FrontOptions): YardServer {
  const { yard, clients, serves, bridged } = upstream;
  const { app, logger } = yard.options;
  const parts = { routes: new ResourceRoutes(upstream), views: new Views(), tasks: new Tasks(yard) };
  const greet = greeter(upstream, options);

  /** Before a sole client has come, nobody knows what to offer them. */
  function startUnknownServers(): void {
    if (!clients.standing) return;
    void yard.listTools({
      only: (name) => serves(name) && !yard.findConnection(name)?.catalogue.tools,
      waitMs: 0,
    });
    yard.revalidateOldCatalogues(serves);
  }

  const relay: Relay = {
    async greet(offered, call, { resources, ...own }) {
      const greeting = await greet(offered, call, options.hidesResources ? own : { ...own, resources });
      if (clients.isSole && !options.isNested) yard.revalidateOldCatalogues(serves);
      return greeting;
    },
    request: relayed(upstream, async ({ method, params = {} }, call) => {
      const callOptions = clients.optionsFor(call, params);
      if (/^tasks\/(get|result|list|cancel|update)$/.test(method))
        return parts.tasks.answer(method, params, callOptions);
      // Nothing says which of several servers it is for, and one about tools or tasks would pass no step.
      if (!bridged || /^\W*(tools|tasks|events)\//i.test(method))
        throw new ProtocolError(ProtocolErrorCode.MethodNotFound, "Method not found");
      const { _meta, ...own } = params;
      return bridged().request(method, own, callOptions);
    }),
    notification(notification) {
      const concernsAll = notification.method === "notifications/roots/list_changed";
      if (!clients.isSole || !(concernsAll || bridged) || !notification.method.startsWith("notifications/"))
        return;
      for (const connection of connectionsOf(upstream)) connection.notify(notification);
    },
  };
  yard.on("notification", ({ name }, notification) => {
    if (bridged && serves(name) && notification.method !== "notifications/tasks/status")
      clients.notify(notification);
  });

  const timer = setInterval(
    () => clients.standing && yard.revalidateOldCatalogues(serves),
    REVALIDATE_EVERY_MS,
  ).unref();
  const spec: ServerSpec = {
    name: `${app.name}-gateway`,
    app,
    version: options.version,
    logger,
    sessions: true,
    stdioCapabilities: LOGGING,
    needsToken: "it runs programs and uses your stored credentials",
    relay,
    tools: gatewayTools(upstream, parts, options),
    prompts: gatewayPrompts(upstream),
    resources: gatewayResources(upstream, parts, (...uris) => server.changed.resource(...uris)),
    complete: gatewayCompletion(upstream, parts.routes),
    close() {
      clearInterval(timer);
      parts.tasks.close();
      return options.close?.();
    },
  };
  const server: YardServer = createServer(options.telemetry?.observeServer(spec) ?? spec);
  announceLists(upstream, server.changed);
  yard.on("config", ({ added }) => added.length > 0 && startUnknownServers());
  // Not yet, so that a gateway which then cannot listen has started nothing.
  if (!options.isNested) setImmediate(startUnknownServers);
  return { ...server, hosting: withLogging(server.hosting) };
}
