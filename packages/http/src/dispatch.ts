import { type Dispatch, directDispatch } from "@mcpyard/server-kit";
import type { Server } from "@modelcontextprotocol/server";

/** How requests reach a connected instance: directly if the SDK allows, else as any transport delivers them. */
export function dispatcherOf(server: Server): Dispatch {
  return directDispatch(server) ?? ((request, extra) => server.transport?.onmessage?.(request, extra));
}
