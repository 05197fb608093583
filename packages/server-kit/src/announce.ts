import { ProtocolError, ProtocolErrorCode, type Server } from "@modelcontextprotocol/server";
import type { Link } from "./call.js";
import { type Changes, changeNotification } from "./changes.js";

const MAX_SUBSCRIPTIONS = 10_000;

/** Sends changes through an instance while it is connected. Returns the function that stops it. */
export function announceChanges(server: Server, link: Link, changes: Changes): () => void {
  const subscriptions = new Map<string, () => void>();
  // A modern client filters by its listen requests, and unknown callers cannot be told apart.
  const keepsSubscriptions = link.era === "legacy" && !link.shared;

  if (link.era === "legacy" && server.getCapabilities().resources) {
    server.setRequestHandler("resources/subscribe", ({ params: { uri } }) => {
      if (!keepsSubscriptions || subscriptions.has(uri)) return {};
      if (subscriptions.size >= MAX_SUBSCRIPTIONS) {
        const message = `A connection may subscribe to at most ${MAX_SUBSCRIPTIONS} resources`;
        throw new ProtocolError(ProtocolErrorCode.InvalidRequest, message);
      }
      subscriptions.set(uri, changes.watch([uri]));
      return {};
    });
    server.setRequestHandler("resources/unsubscribe", ({ params: { uri } }) => {
      subscriptions.get(uri)?.();
      subscriptions.delete(uri);
      return {};
    });
  }

  // Over HTTP, modern clients' listen streams read the bus themselves.
  if (link.era === "modern" && link.transport === "http") return () => {};
  const unsubscribe = changes.bus.subscribe((event) => {
    if (keepsSubscriptions && !server.getClientVersion()) return;
    if (keepsSubscriptions && event.kind === "resource_updated" && !subscriptions.has(event.uri)) return;
    // A modern client's listen request lets only its own URIs through.
    const part = link.era === "legacy" && (event as { part?: string }).part;
    server
      .notification(changeNotification(part ? { kind: "resource_updated", uri: part } : event))
      .catch((error) => server.onerror?.(error));
  });
  return () => {
    unsubscribe();
    for (const release of subscriptions.values()) release();
  };
}
