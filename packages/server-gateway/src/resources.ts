import type { Connection } from "@mcpyard/client";
import type { ResourceSource } from "@mcpyard/server-kit";
import { pageOf } from "./page.js";
import { optionsFor, relayed } from "./relay.js";
import type { ResourceRoutes, Route } from "./resource-routes.js";
import type { Upstream } from "./upstream.js";

/** `announce` tells the gateway's clients that a resource has changed. */
export function gatewayResources(
  upstream: Upstream,
  routes: ResourceRoutes,
  announce: (uri: string) => void,
): ResourceSource {
  const { yard, listing } = upstream;
  /** Each URI that clients subscribe to, with its subscription to a server once one is known to have it. */
  const watched = new Map<string, (Route & { stop(): void }) | undefined>();

  function attach(uri: string): void {
    const current = watched.get(uri);
    if (current && yard.findConnection(current.connection.name) === current.connection) return;
    const [route, rival] = routes.candidates(uri);
    watched.set(
      uri,
      route && !rival ? { ...route, stop: route.connection.watchResource(route.uri) } : undefined,
    );
  }

  yard.on("catalogue", () => {
    for (const uri of watched.keys()) attach(uri);
  });
  yard.on("resourceUpdated", (connection: Connection, updated: string) => {
    for (const [uri, route] of watched)
      if (route?.connection === connection && route.uri === updated) announce(uri);
  });

  return {
    list: relayed(yard.options.app, async ({ cursor }) => {
      const all = await yard.listResources(listing);
      const shown = all.map(({ server, ...item }) => ({ ...item, uri: routes.shown(server, item.uri) }));
      return pageOf("resources", shown, cursor);
    }),
    templates: relayed(yard.options.app, async ({ cursor }) => {
      const all = await yard.listResourceTemplates(listing);
      const shown = all.map(({ server, ...item }) => ({
        ...item,
        uriTemplate: routes.shown(server, item.uriTemplate),
      }));
      return pageOf("resourceTemplates", shown, cursor);
    }),
    read: relayed(yard.options.app, async (params, call) => {
      const { connection, uri } = await routes.resolve(params.uri);
      const result = await connection.readResource(uri, optionsFor(call, params));
      const contents = result.contents.map((part) =>
        part.uri === uri ? { ...part, uri: params.uri } : part,
      );
      // An older server says nothing of caching, and so promises nothing.
      return { ...result, contents, ttlMs: typeof result.ttlMs === "number" ? result.ttlMs : 0 };
    }),
    watch(uri) {
      attach(uri);
      return () => {
        watched.get(uri)?.stop();
        watched.delete(uri);
      };
    },
  };
}
