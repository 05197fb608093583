import { setTimeout as sleep } from "node:timers/promises";
import { errorMessage } from "@mcpyard/core";
import { type Client, ProtocolError, type SubscriptionFilter } from "@modelcontextprotocol/client";
import { LIST_KINDS, type ListKind } from "../catalogue/catalogue.js";
import type { LogMessage } from "../options.js";
import type { Target } from "./target.js";

const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 30_000;

/** What a server announces. */
export interface ChangeHooks {
  onListChanged(kinds: readonly ListKind[]): void;
  onResourceUpdated(uri: string): void;
  onLog(message: LogMessage): void;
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
  if (client.getProtocolEra() === "modern") {
    const stop = new AbortController();
    void keepListening(client, { resourceSubscriptions: [uri] }, stop.signal, () =>
      hooks.onResourceUpdated(uri),
    );
    return () => stop.abort();
  }
  const report = (error: unknown) =>
    target.settings.host.logger.debug(target.resolved.redactor.redact(errorMessage(error)));
  client.subscribeResource({ uri }).catch(report);
  return () => void client.unsubscribeResource({ uri }).catch(report);
}

/** Holds a listen stream open. `onGap` is called each time that it had to be opened again. */
function keepListening(client: Client, filter: SubscriptionFilter, signal: AbortSignal, onGap: () => void) {
  return new Promise<void>((onFirstTry) => {
    async function listen(): Promise<void> {
      for (let delay = 0; client.transport && !signal.aborted; ) {
        const openedAt = Date.now();
        try {
          const subscription = await client.listen(filter, { signal });
          onFirstTry();
          if (delay > 0) onGap();
          await subscription.closed;
        } catch (error) {
          if (error instanceof ProtocolError) return;
          onFirstTry();
        }
        const wasStable = Date.now() - openedAt > 5_000;
        delay = wasStable || delay === 0 ? FIRST_RETRY_MS : Math.min(delay * 2, LAST_RETRY_MS);
        await sleep(delay, undefined, { signal, ref: false });
      }
    }
    listen().then(onFirstTry, () => onFirstTry());
  });
}
