import type { McpServer, RequestId, Transport } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import type { Era } from "./call.js";
import { type Changes, listenedUris } from "./changes.js";
import { undisguised } from "./relay.js";

/** One client on one transport. */
export interface ServedClient {
  /** Settles when either side has closed it. */
  readonly closed: Promise<void>;
  /** Closes it, after giving running calls up to `graceMs` to finish. Default: 0. */
  close(options?: { graceMs?: number }): Promise<void>;
}

/** Serves a transport in whichever era its client opens with. */
export async function openConnection(
  transport: Transport,
  createInstance: (era: Era) => McpServer,
  changes: Changes,
  onerror: (error: Error) => void,
): Promise<ServedClient> {
  const running = new Set<RequestId>();
  const listening = new Map<RequestId, () => void>();
  let onIdle: (() => void) | undefined;
  function settle(id: RequestId): void {
    listening.get(id)?.();
    listening.delete(id);
    if (running.delete(id) && running.size === 0) onIdle?.();
  }

  // The SDK answers listen requests before any handler runs, so they can be seen only on the wire.
  let started: Promise<void> | undefined;
  const wire: Transport = {
    start: () => (started ??= transport.start()),
    close: () => transport.close(),
    setProtocolVersion: (version) => transport.setProtocolVersion?.(version),
    send(message, options) {
      const sent = transport.send(undisguised(message), options);
      if (!("method" in message) && message.id !== undefined) settle(message.id);
      return sent;
    },
  };
  const { onclose } = transport;
  transport.onerror = (error) => wire.onerror?.(error);
  transport.onmessage = (message, extra) => {
    if ("method" in message && "id" in message) {
      if (message.method !== "subscriptions/listen") running.add(message.id);
      else if (!listening.has(message.id))
        listening.set(message.id, changes.watch(listenedUris(message.params)));
    } else if ("method" in message && message.method === "notifications/cancelled") {
      settle(message.params?.requestId as RequestId);
    }
    wire.onmessage?.(message, extra);
  };
  const closed = new Promise<void>((resolve) => {
    transport.onclose = () => {
      for (const id of [...listening.keys(), ...running]) settle(id);
      wire.onclose?.();
      onclose?.();
      resolve();
    };
  });

  const serving = serveStdio(({ era }) => createInstance(era), { transport: wire, onerror });
  await started;
  return {
    closed,
    async close({ graceMs = 0 } = {}) {
      if (graceMs > 0 && running.size > 0) {
        let timer: NodeJS.Timeout | undefined;
        await new Promise<void>((resolve) => {
          onIdle = resolve;
          timer = setTimeout(resolve, graceMs);
        });
        clearTimeout(timer);
      }
      await serving.close();
    },
  };
}
