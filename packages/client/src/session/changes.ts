import { errorMessage } from "@mcpyard/core";
import {
  type Client,
  type Notification,
  ProtocolError,
  ProtocolErrorCode,
  type SubscriptionFilter,
} from "@modelcontextprotocol/client";
import { LIST_KINDS, type ListKind } from "../catalogue/catalogue.js";
import type { LogMessage } from "../options.js";
import { Backoff, despiteStalls } from "../retry.js";
import type { Target } from "./target.js";

/** What a server announces. */
export interface ChangeHooks {
  onListChanged(kinds: readonly ListKind[]): void;
  onResourceUpdated(uri: string): void;
  onLog(message: LogMessage): void;
  /** Any other notification, such as an extension's. */
  onNotification(notification: Notification): void;
}

export function handleAnnouncements(client: Client, hooks: ChangeHooks): void {
  client.setNotificationHandler("notifications/tools/list_changed", () => hooks.onListChanged(["tools"]));
  client.setNotificationHandler("notifications/prompts/list_changed", () => hooks.onListChanged(["prompts"]));
  client.setNotificationHandler("notifications/resources/list_changed", () =>
    hooks.onListChanged(["resources", "resourceTemplates"]),
  );
  client.setNotificationHandler("notifications/resources/updated", ({ params }) =>
    hooks.onResourceUpdated(params.uri),
  );
  client.setNotificationHandler("notifications/message", ({ params }) => hooks.onLog(params));
  client.fallbackNotificationHandler = async ({ method, params }) => hooks.onNotification({ method, params });
}

/** Asks to hear of changed lists. Resolves once the server has agreed or refused. */
export async function listenToLists(client: Client, target: Target, hooks: ChangeHooks): Promise<void> {
  const { tools, prompts, resources } = client.getServerCapabilities() ?? {};
  const filter = {
    ...(tools?.listChanged && { toolsListChanged: true }),
    ...(prompts?.listChanged && { promptsListChanged: true }),
    ...(resources?.listChanged && { resourcesListChanged: true }),
  };
  // Older servers announce without being asked.
  if (client.getProtocolEra() !== "modern" || Object.keys(filter).length === 0) return;
  await keepListening(client, filter, target.signal, () => hooks.onListChanged(LIST_KINDS));
}

/** Asks to hear when a resource changes, until the returned function is called. */
export function listenToResource(
  uri: string,
  client: Client,
  target: Target,
  hooks: ChangeHooks,
): () => void {
  if (!client.getServerCapabilities()?.resources?.subscribe) return () => {};
  const stop = new AbortController();
  const onGap = () => hooks.onResourceUpdated(uri);
  if (client.getProtocolEra() === "modern") {
    void keepListening(client, { resourceSubscriptions: [uri] }, stop.signal, onGap);
    return () => stop.abort();
  }
  const report = (error: unknown) =>
    target.settings.host.logger.debug(target.resolved.redactor.redact(errorMessage(error)));
  async function subscribe(): Promise<void> {
    for (let backoff: Backoff | undefined; client.transport; await backoff.pause(stop.signal)) {
      try {
        await despiteStalls((signal) => client.subscribeResource({ uri }, { signal }));
        return backoff && onGap();
      } catch (error) {
        if (isRefusal(error)) throw error;
        backoff ??= new Backoff();
      }
    }
  }
  subscribe().catch(report);
  return () => {
    stop.abort();
    client.unsubscribeResource({ uri }).catch(report);
  };
}

/** The server has understood, and will say the same again. An internal error may pass. */
const isRefusal = (error: unknown) =>
  error instanceof ProtocolError && error.code !== ProtocolErrorCode.InternalError;

/** Holds a listen stream open. `onGap` is called each time that it was opened late, or again. */
function keepListening(client: Client, filter: SubscriptionFilter, signal: AbortSignal, onGap: () => void) {
  return new Promise<void>((onFirstTry) => {
    async function listen(): Promise<void> {
      const backoff = new Backoff();
      for (let tries = 0; client.transport && !signal.aborted; await backoff.pause(signal)) {
        try {
          const subscription = await despiteStalls((lost) => {
            tries++;
            return client.listen(filter, { signal: AbortSignal.any([signal, lost]) });
          });
          backoff.succeeded();
          onFirstTry();
          if (tries > 1) onGap();
          await subscription.closed;
        } catch (error) {
          if (isRefusal(error)) return;
          onFirstTry();
        }
      }
    }
    listen().then(onFirstTry, () => onFirstTry());
  });
}
