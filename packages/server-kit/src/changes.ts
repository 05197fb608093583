import {
  InMemoryServerEventBus,
  type Notification,
  type ServerEvent,
  type ServerEventBus,
} from "@modelcontextprotocol/server";

const METHODS = {
  tools_list_changed: "notifications/tools/list_changed",
  prompts_list_changed: "notifications/prompts/list_changed",
  resources_list_changed: "notifications/resources/list_changed",
  resource_updated: "notifications/resources/updated",
};

export function changeNotification(event: ServerEvent): Notification {
  const method = METHODS[event.kind];
  return event.kind === "resource_updated" ? { method, params: { uri: event.uri } } : { method };
}

/** What has changed, and who wants to know. */
export class Changes {
  readonly bus: ServerEventBus;
  readonly #watch: ((uri: string) => () => void) | undefined;
  readonly #watched = new Map<string, { subscribers: number; stop(): void }>();

  constructor(watch: ((uri: string) => () => void) | undefined, onError: (error: Error) => void) {
    this.bus = new InMemoryServerEventBus(onError);
    this.#watch = watch;
  }

  /** Counts a subscriber to each URI until the returned function is called. */
  watch(uris: readonly string[]): () => void {
    const start = this.#watch;
    if (!start) return () => {};
    const held = [...new Set(uris)].map((uri) => {
      const watched = this.#watched.get(uri) ?? { subscribers: 0, stop: start(uri) };
      watched.subscribers++;
      this.#watched.set(uri, watched);
      return { uri, watched };
    });
    return () => {
      for (const { uri, watched } of held.splice(0)) {
        if (--watched.subscribers > 0) continue;
        this.#watched.delete(uri);
        watched.stop();
      }
    };
  }
}

/** The URIs that the `params` of a `subscriptions/listen` request name. */
export function listenedUris(params: unknown): string[] {
  const uris = (params as { notifications?: { resourceSubscriptions?: unknown } } | undefined)?.notifications
    ?.resourceSubscriptions;
  return Array.isArray(uris) ? uris.filter((uri) => typeof uri === "string") : [];
}
