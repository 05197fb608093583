// Loaded only when it is served. A lazy import of all of the client would keep its unused exports in a bundle.
import { proxyAwareFetch } from "@mcpyard/client";
import type { Host } from "@mcpyard/core";
import type { YardServer } from "@mcpyard/server-kit";
import { createPassthroughServer, parseTools } from "@mcpyard/server-passthrough";

/** `json` is the list of `mcp.passthrough.tools`. */
export function createPassthrough(json: string, host: Host): YardServer {
  const tools = parseTools(json, "mcp.passthrough.tools");
  return createPassthroughServer({ ...host, tools, fetch: proxyAwareFetch(host) });
}
