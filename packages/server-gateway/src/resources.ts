import { type Caller, type Connection, ServerError } from "@mcpyard/client";
import { isRecord } from "@mcpyard/core";
import { MODERN_REVISION, type ResourceSource } from "@mcpyard/server-kit";
import { ProtocolError, ProtocolErrorCode } from "@modelcontextprotocol/server";
import type { Views } from "./apps.js";
import { pageOf } from "./page.js";
import { relayed } from "./relay.js";
import type { ResourceRoutes, Route } from "./resource-routes.js";
import { listFor, type Upstream } from "./upstream.js";

/** `announce` tells the gateway's clients that a resource, or a `part` below it, has changed. */
export function gatewayResources(
  upstream: Upstream,
  { routes, views }: { routes: ResourceRoutes; views: Views },
  announce: (uri: string, part?: string) => void,
): ResourceSource {
  const { yard, clients } = upstream;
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
    const own = [...watched].filter(([, route]) => route?.connection === connection) as [string, Route][];
    for (const [uri, route] of own) {
      const below = updated.slice(route.uri.length);
      const isPart =
        below !== "" && updated.startsWith(route.uri) && (/[/:]$/.test(route.uri) || /^[/?#]/.test(below));
      if (updated === route.uri) announce(uri);
      else if (isPart) announce(uri, uri + below);
    }
  });

  return {
    list: relayed(upstream, async ({ cursor }, call) => {
      const { items, ttlMs } = await listFor(upstream, call, "resources", (listing) =>
        yard.listResources(listing),
      );
      const shown = items.map(({ server, ...item }) => ({ ...item, uri: routes.shown(server, item.uri) }));
      return pageOf("resources", shown, cursor, ttlMs);
    }),
    templates: relayed(upstream, async ({ cursor }, call) => {
      const { items, ttlMs } = await listFor(upstream, call, "resourceTemplates", (listing) =>
        yard.listResourceTemplates(listing),
      );
      const shown = items.map(({ server, ...item }) => ({
        ...item,
        uriTemplate: routes.shown(server, item.uriTemplate),
      }));
      return pageOf("resourceTemplates", shown, cursor, ttlMs);
    }),
    read: relayed(upstream, async (params, call) => {
      const options = clients.optionsFor(call, params);
      const { connection, uri } = await routes.resolve(params.uri);
      const result = await connection.readResource(uri, options).catch((error) => {
        throw asNotFound(error, connection) ?? error;
      });
      views.onRead(options.caller as Caller, connection.name, uri);
      const contents = result.contents.map((part) =>
        part.uri === uri && uri !== params.uri ? { ...part, uri: params.uri } : part,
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

/** The newest revision has no code of its own for a missing resource, and an older client expects one. */
function asNotFound(error: unknown, { details }: Connection): ProtocolError | undefined {
  if (!(error instanceof ServerError) || details?.protocolVersion !== MODERN_REVISION) return undefined;
  const { code, message, data } = error.rpc;
  const isMissing = code === ProtocolErrorCode.InvalidParams && isRecord(data) && "uri" in data;
  return isMissing ? new ProtocolError(ProtocolErrorCode.ResourceNotFound, message, data) : undefined;
}
