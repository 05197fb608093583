// A gateway inside the test's own process, which lasts until the test ends.
import { serveHttp } from "@mcpyard/http";
import { createGateway } from "@mcpyard/server-gateway";
import { onTestFinished } from "vitest";

/** Writes the servers, if any, as the box's user config. */
export async function gatewayOf(box, mcpServers, options = {}) {
  if (mcpServers) box.write(box.userConfig, { mcpServers });
  const gateway = await createGateway({ ...box.host, ...options });
  onTestFinished(() => gateway.close());
  return gateway;
}

/** Serves it on loopback, and resolves to its URL. */
export async function onHttp(gateway) {
  const listener = await serveHttp(gateway, { listen: "127.0.0.1:0", noAuth: true });
  onTestFinished(() => listener.close({ graceMs: 0 }));
  return listener.url;
}

/** The names of the tools that a client of `connectClient` is shown, without the gateway's own. */
export async function relayedTools({ client }) {
  const { tools } = await client.listTools(undefined, { cacheMode: "refresh" });
  return tools.map(({ name }) => name).filter((name) => name.includes("__"));
}
